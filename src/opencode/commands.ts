import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Schema from "effect/Schema";
import type { Policy } from "../../services/Policy.ts";
import type { WorkspaceError, WorkspaceService } from "../../services/Workspace.ts";
import { makePermit } from "../agent/permit.ts";
import { bashTool } from "../agent/tools/bash.ts";
import { unattended } from "../agent/unattended.ts";

const decodeQuestion = Schema.decodeUnknownOption(
  Schema.fromJsonString(
    Schema.Struct({
      type: Schema.Literal("mouser.command"),
      id: Schema.String.check(Schema.isPattern(/^[\w-]+$/)),
      command: Schema.String,
    }),
  ),
);

/**
 * OpenCode's own rules do not see through `bash -c` or `env`, so the plugin holds each command back and asks in a
 * line of output. The answer is a file beside the plugin: the reason for a refusal as JSON, or `null`.
 */
export const answerCommands = (
  workspace: WorkspaceService,
  policy: Policy,
  yolo: boolean,
): ((folder: string, line: string) => Effect.Effect<void, WorkspaceError>) => {
  const permit = makePermit(policy, unattended({ yolo }), false);
  return Effect.fnUntraced(function* (folder, line) {
    const question = line.includes('"mouser.command"') ? Option.getOrUndefined(decodeQuestion(line)) : undefined;
    if (!question) return;
    const refusal = yield* Effect.match(permit(bashTool, { command: question.command, run: Effect.never }, false), {
      onSuccess: () => null,
      onFailure: ({ message }) => message,
    });
    yield* workspace.writeFile(`${folder}/${question.id}`, JSON.stringify(refusal));
  });
};
