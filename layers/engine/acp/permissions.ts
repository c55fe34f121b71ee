import type * as acp from "@agentclientprotocol/sdk";
import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Schema from "effect/Schema";
import type { ApproverService } from "../../../services/Approver.ts";
import type { Mode } from "../../../services/Engine.ts";
import type { Policy } from "../../../services/Policy.ts";
import type { WorkspaceService } from "../../../services/Workspace.ts";
import { makePermit, type Permit } from "../../../src/agent/permit.ts";
import { guardPath } from "../../../src/agent/tools/guard.ts";
import { type PreparedCall, refuse, type Tool, type ToolFailure } from "../../../src/agent/tools/tool.ts";
import type { Category } from "../../../src/policy/permissions.ts";
import { joinPath, shellPath, within } from "../../../src/text/paths.ts";
import { type Call, diffsOf, nameOf } from "./transcript.ts";

export interface Gate {
  /** For a call that the agent asks about. It fails with the reason for a refusal. */
  readonly admit: (call: Call, mode: Mode) => Effect.Effect<void, ToolFailure>;
  /** For a call that the agent made without asking. It fails if the policy or the mode forbids it outright. */
  readonly audit: (call: Call, mode: Mode) => Effect.Effect<void, ToolFailure>;
}

const KINDS: Readonly<Record<acp.ToolKind, readonly [Category | undefined, Tool["effect"]]>> = {
  read: ["read", "reads"],
  search: ["grep", "reads"],
  fetch: ["read", "reads"],
  think: [undefined, "reads"],
  edit: ["edit", "writes"],
  move: ["edit", "writes"],
  delete: ["edit", "writes"],
  execute: ["bash", "commands"],
  switch_mode: [undefined, "commands"],
  other: ["mcp", "commands"],
};

// The protocol leaves a call's input to the agent. These are the names that agents use.
// One of another type must not hide the rest.
const Name = Schema.optional(Schema.Unknown);
const decodeInput = Schema.decodeUnknownOption(
  Schema.Struct({
    command: Schema.optional(Schema.Union([Schema.String, Schema.Array(Schema.String)])),
    path: Name,
    filePath: Name,
    file_path: Name,
    filepath: Name,
  }),
);

const factsOf = ({ rawInput, locations, content, title }: Call): { command: string; paths: ReadonlyArray<string> } => {
  const { command = title ?? "", ...named } = Option.getOrUndefined(decodeInput(rawInput)) ?? {};
  const placed = [...(locations ?? []), ...(content ?? []).filter((part) => part.type === "diff")].map(
    ({ path }) => path,
  );
  return {
    command:
      typeof command === "string" ? command : command.map((word) => shellPath(word.replaceAll("\0", ""))).join(" "),
    paths: Arr.dedupe(placed.length > 0 ? placed : Object.values(named).filter(Schema.is(Schema.NonEmptyString))),
  };
};

/** Holds an outside agent's calls to the rules that the native tools keep. */
export const makeGate = (
  workspace: WorkspaceService,
  policy: Policy,
  approver: ApproverService,
  approveAll: boolean,
): Gate => {
  const judge = (permit: Permit, guards: boolean): Gate["admit"] =>
    Effect.fnUntraced(function* (call, mode) {
      const kind = call.kind ?? "other";
      const [category, effect] = KINDS[kind];
      // Agents keep notes and lists with tools of no known kind, and do not ask about those.
      if (!guards && kind === "other") return;
      if (mode !== "run" && effect !== "reads") return yield* refuse(`Nothing may be changed in ${mode} mode.`);
      if (category === undefined) return;

      const { command, paths } = factsOf(call);
      const preview = Effect.succeed(kind === "execute" ? `$ ${command}` : diffsOf(call) || (call.title ?? kind));
      const ask = (as: Category, about: Partial<PreparedCall>): Effect.Effect<void, ToolFailure> =>
        permit({ name: nameOf(call), category: as, effect } as Tool, { preview, ...about } as PreparedCall, false);
      if (kind === "execute") return yield* ask(category, { command });
      if (kind === "other" || paths.length === 0)
        return yield* ask(category, { subjects: [call.name ?? call.title ?? kind] });

      const writesWhole =
        /write|create/i.test(call.name ?? "") || call.content?.some((part) => part.type === "diff" && !part.oldText);
      const access = effect === "reads" ? "read" : writesWhole ? "write" : "edit";
      for (const given of paths) {
        const path = within(workspace.root, joinPath(workspace.root, given)) ?? given;
        const subjects = guards
          ? (yield* guardPath({ workspace, policy }, given, access)).subjects
          : [path, `./${path}`];
        yield* ask(effect === "reads" ? category : access, { subjects });
      }
    });
  return {
    admit: judge(makePermit(policy, approver, approveAll), true),
    audit: judge(makePermit(policy, { ask: () => Effect.succeed("yes") }, false), false),
  };
};

/** An answer is for one call only, or the agent would stop asking about calls that the policy treats differently. */
export const answerWith = (
  options: ReadonlyArray<acp.PermissionOption>,
  allowed: boolean,
): acp.RequestPermissionResponse => {
  const kinds = allowed ? ["allow_once", "allow_always"] : ["reject_once", "reject_always"];
  const [option] = kinds.flatMap((wanted) => options.filter(({ kind }) => kind === wanted));
  return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
};
