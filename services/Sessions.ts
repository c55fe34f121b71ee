import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import type * as Scope from "effect/Scope";
import { Mode } from "./Engine.ts";
import { Message } from "./Model.ts";

export class SessionError extends Schema.TaggedError<SessionError>()("SessionError", {
  reason: Schema.Literals(["NotFound", "InUse", "Unreadable", "Io"]),
  message: Schema.String,
}) {}

export const SessionStatus = Schema.Literals([
  "running",
  "completed",
  "cancelled",
  "denied",
  "max_turns",
  "dod_failed",
  "error",
]);
export type SessionStatus = typeof SessionStatus.Type;

/** The first line of a log. Times are in milliseconds since the epoch. */
export const SessionHeader = Schema.Struct({
  type: Schema.Literal("session"),
  version: Schema.Literal(1),
  id: Schema.String,
  task: Schema.String,
  mode: Mode,
  createdAt: Schema.Number,
  /** The session whose subagent this is. */
  parent: Schema.optional(Schema.String),
});
export type SessionHeader = typeof SessionHeader.Type;

export const SessionEntry = Schema.Union([
  Schema.Struct({ type: Schema.Literal("message"), message: Message }),
  /** Starts each turn. `system` is there when it differs from the turn before. */
  Schema.Struct({
    type: Schema.Literal("turn"),
    mode: Mode,
    model: Schema.String,
    system: Schema.optional(Schema.String),
  }),
  /** From here on the model sees `text` and the last `kept` messages in place of all before. The log stays whole. */
  Schema.Struct({ type: Schema.Literal("compaction"), text: Schema.String, kept: Schema.Int }),
  Schema.Struct({ type: Schema.Literal("status"), status: SessionStatus }),
]);
export type SessionEntry = typeof SessionEntry.Type;

export interface Session {
  readonly header: SessionHeader;
  readonly entries: ReadonlyArray<SessionEntry>;
  readonly updatedAt: number;
}

export interface SessionLog extends Session {
  /** Stores the entry before it returns, and adds it to `entries`. */
  readonly append: (entry: SessionEntry) => Effect.Effect<void, SessionError>;
}

export interface SessionsService {
  readonly create: (
    about: Pick<SessionHeader, "task" | "mode" | "parent"> & { readonly id?: string },
  ) => Effect.Effect<string, SessionError>;
  /** Takes the session for writing. No other process can until `finish`, or until it has long been idle. */
  readonly open: (id: string) => Effect.Effect<SessionLog, SessionError, Scope.Scope>;
  readonly finish: (id: string, status: SessionStatus) => Effect.Effect<void, SessionError>;
  readonly read: (id: string) => Effect.Effect<Session, SessionError>;
  /** The most recently written first, without those of subagents. */
  readonly list: (limit: number) => Effect.Effect<ReadonlyArray<Session>, SessionError>;
  readonly remove: (id: string) => Effect.Effect<void, SessionError>;
}

/** The native engine's conversations in one workspace, each an append-only log. */
export class Sessions extends Context.Service<Sessions, SessionsService>()("mouser/Sessions") {}
