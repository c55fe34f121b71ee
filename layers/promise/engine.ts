import { randomUUID } from "node:crypto";
import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { EngineError, type EngineEvent, type EngineService, type Mode } from "../../services/Engine.ts";
import { NO_TOKENS } from "../../services/Tokens.ts";
import type { WorkspaceService } from "../../services/Workspace.ts";
import { runCommand } from "../../src/workspace/commands.ts";
import { readText } from "../../src/workspace/reader.ts";
import { type Answer, streamOf } from "./iterate.ts";

/** The run's workspace, wherever it is. Each call stops with the turn. */
export interface TurnWorkspace {
  readonly root: string;
  readonly exec: (
    command: string,
  ) => Promise<{ readonly stdout: string; readonly stderr: string; readonly code: number }>;
  readonly readFile: (path: string) => Promise<string | undefined>;
  readonly writeFile: (path: string, content: string | Uint8Array) => Promise<void>;
}

export interface HostTurn {
  readonly prompt: string;
  readonly model: string;
  /** A `review` must not see the run's conversation, and gets no workspace. */
  readonly mode: Mode;
  /** The same for every turn of one conversation. */
  readonly conversation: string;
  readonly workspace: TurnWorkspace | undefined;
  readonly signal: AbortSignal;
}

export interface HostEngine {
  readonly name?: string | undefined;
  /** What its `Step` events report truly. A budget on anything else is refused. */
  readonly counts?: Partial<EngineService["counts"]> | undefined;
  /** Gives the agent's final reply, or its events as they happen. */
  readonly turn: (turn: HostTurn) => Answer<string, EngineEvent>;
}

const turnWorkspace = (workspace: WorkspaceService, signal: AbortSignal): TurnWorkspace => {
  const run = async <A, E>(effect: Effect.Effect<A, E>): Promise<A> => {
    signal.throwIfAborted();
    return Effect.runPromise(effect, { signal });
  };
  return {
    root: workspace.root,
    exec: (command) => run(runCommand(workspace, command)),
    readFile: (path) => run(readText(workspace, path)),
    writeFile: (path, content) => run(workspace.writeFile(path, content)),
  };
};

// Nothing is known of what led to a bare reply, so it may have run a command.
const replyEvents = (text: string): ReadonlyArray<EngineEvent> => {
  if (typeof text !== "string")
    throw new Error("a turn must give its reply as a string, or be an async iterable of events");
  return [
    { _tag: "Text", text },
    { _tag: "Step", tokens: NO_TOKENS, final: true, ranCommand: true },
  ];
};

export const engineOf = (host: HostEngine, workspace: WorkspaceService): EngineService => {
  const name = host.name ?? "host";
  const failed = (why: string): EngineError =>
    new EngineError({ reason: "Failed", message: workspace.redact(`the ${name} engine failed: ${why}`) });
  return {
    name,
    counts: { steps: false, tokens: false, cost: false, ...host.counts },
    usesWorkspace: true,
    open: ({ mode, resume }) =>
      Effect.sync(() => {
        const conversation = resume ?? randomUUID();
        const seen = (signal: AbortSignal): TurnWorkspace | undefined =>
          mode === "review" ? undefined : turnWorkspace(workspace, signal);
        return {
          turn: (input) =>
            Stream.concat(
              Stream.succeed<EngineEvent>({ _tag: "Session", id: conversation }),
              streamOf(
                (signal) => host.turn({ ...input, mode, conversation, workspace: seen(signal), signal }),
                replyEvents,
                failed,
              ),
            ),
        };
      }),
  };
};
