import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import type * as Scope from "effect/Scope";
import type * as Stream from "effect/Stream";
import type { Tokens } from "./Tokens.ts";

export class EngineError extends Schema.TaggedError<EngineError>()("EngineError", {
  /** `Auth` covers a wrong key and a spent quota. An engine fails only once its own retries are used up. */
  reason: Schema.Literals(["NotFound", "Auth", "ModelRoute", "UnknownSession", "Transient", "Failed"]),
  message: Schema.String,
}) {}

/** `ask` and `plan` change nothing. `review` has no tools and sees nothing of the repository. */
export const Mode = Schema.Literals(["run", "ask", "plan", "review"]);
export type Mode = typeof Mode.Type;

export const Attempt = Schema.Struct({
  attempt: Schema.Int,
  steps: Schema.Int,
  exitCode: Schema.NullOr(Schema.Int),
  timedOut: Schema.Boolean,
  transientError: Schema.Boolean,
  error: Schema.NullOr(Schema.String),
  sessionId: Schema.NullOr(Schema.String),
});
export type Attempt = typeof Attempt.Type;

export interface ToolUse {
  readonly id: string;
  readonly name: string;
  readonly input: unknown;
}

export type EngineEvent =
  /** The id that resumes this conversation. It comes before any step. */
  | { readonly _tag: "Session"; readonly id: string }
  | { readonly _tag: "StepStart" }
  /** Text as it is written, for display only: a retry may repeat it. */
  | { readonly _tag: "TextDelta"; readonly text: string }
  | { readonly _tag: "Text"; readonly text: string }
  | { readonly _tag: "ToolStart"; readonly tool: ToolUse }
  | {
      readonly _tag: "ToolEnd";
      readonly tool: ToolUse;
      readonly ok: boolean;
      readonly output: string;
      /** A unified diff of what a file tool changed. */
      readonly diff?: string | undefined;
    }
  /** One model request and its tool calls are over. `final` means that the model called no tool. */
  | { readonly _tag: "Step"; readonly tokens: Tokens; readonly final: boolean; readonly ranCommand: boolean }
  /** A model request outside the conversation, for a summary or a subagent. It counts as a step. */
  | { readonly _tag: "Usage"; readonly tokens: Tokens }
  | { readonly _tag: "Attempt"; readonly attempt: Attempt }
  | { readonly _tag: "Notice"; readonly level: "info" | "warn"; readonly message: string }
  /** A line that an outside agent printed, unchanged. */
  | { readonly _tag: "Raw"; readonly line: string };

export interface Conversation {
  /** One turn of the agent. Interrupting the stream stops the agent and all that it started. */
  readonly turn: (input: {
    readonly prompt: string;
    readonly model: string;
  }) => Stream.Stream<EngineEvent, EngineError>;
}

export interface OpenOptions {
  readonly mode: Mode;
  /** What the conversation is about: its title, and what a compaction must keep. */
  readonly task: string;
  /** The id from an earlier `Session` event. */
  readonly resume?: string | undefined;
}

export interface EngineService {
  readonly name: string;
  /** A budget on something that the engine cannot count is refused. */
  readonly counts: { readonly steps: boolean; readonly tokens: boolean; readonly cost: boolean };
  /** An engine that reaches files by its own means is refused with a remote workspace. */
  readonly usesWorkspace: boolean;
  readonly open: (options: OpenOptions) => Effect.Effect<Conversation, EngineError, Scope.Scope>;
}

/** A coding agent, one turn at a time. */
export class Engine extends Context.Service<Engine, EngineService>()("mouser/Engine") {}
