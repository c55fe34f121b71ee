import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { Attempt } from "./Engine.ts";
import { Tokens } from "./Tokens.ts";

export class TraceError extends Schema.TaggedError<TraceError>()("TraceError", { message: Schema.String }) {}

export const TRACE_VERSION = 1;

export const Outcome = Schema.Literals([
  "satisfied",
  "stalled",
  "wall_clock",
  "step_budget",
  "token_budget",
  "cost_budget",
  "blocked",
  "aborted",
]);
export type Outcome = typeof Outcome.Type;

export const Audit = Schema.Struct({
  done: Schema.Array(Schema.String),
  todo: Schema.Array(Schema.String),
  /** Present only when the agent gave up on something. */
  blocked: Schema.optionalKey(Schema.Array(Schema.String)),
});
export type Audit = typeof Audit.Type;

/** What a round's prompt asked for. */
export const RoundKind = Schema.Literals(["task", "nochange", "fix", "audit", "restore"]);
export type RoundKind = typeof RoundKind.Type;

export const LoopEvent = Schema.Union([
  Schema.Struct({
    type: Schema.Literal("check_status"),
    name: Schema.String,
    conclusion: Schema.Literals(["success", "failure"]),
    detail: Schema.optionalKey(Schema.String),
    retryable: Schema.optionalKey(Schema.Boolean),
  }),
  Schema.Struct({
    type: Schema.Literal("notice"),
    message: Schema.String,
    level: Schema.optionalKey(Schema.Literals(["info", "warn"])),
  }),
]);
export type LoopEvent = typeof LoopEvent.Type;

const Names = Schema.Array(Schema.String);
const SessionId = Schema.NullOr(Schema.String);

export const RoundRecord = Schema.Struct({
  round: Schema.Int,
  kind: RoundKind,
  checksRun: Names,
  checksFailed: Names,
  changed: Schema.Boolean,
  audit: Schema.NullOr(Audit),
  progressed: Schema.Boolean,
  stepsAfter: Schema.Int,
  elapsedMs: Schema.Number,
  model: Schema.String,
});
export type RoundRecord = typeof RoundRecord.Type;

export const TraceEntry = Schema.Union([
  Schema.Struct({
    type: Schema.Literal("mouse.start"),
    v: Schema.Literal(TRACE_VERSION),
    version: Schema.String,
    model: Schema.String,
    workspace: Schema.String,
    profile: Schema.String,
    runStartSha: Schema.NullOr(Schema.String),
    maxWallSec: Schema.Number,
    configFile: Schema.optionalKey(Schema.String),
    runId: Schema.optionalKey(Schema.String),
  }),
  Schema.Struct({ type: Schema.Literal("mouse.attempt"), ...Attempt.fields }),
  Schema.Struct({ type: Schema.Literal("mouse.turn"), steps: Schema.Int, tokens: Tokens, sessionId: SessionId }),
  Schema.Struct({ type: Schema.Literal("mouse.event"), event: LoopEvent }),
  Schema.Struct({ type: Schema.Literal("mouse.round"), ...RoundRecord.fields }),
  Schema.Struct({
    type: Schema.Literal("mouse.done"),
    outcome: Outcome,
    rounds: Schema.Int,
    checksRun: Names,
    totalSteps: Schema.Int,
    tokens: Tokens,
    elapsedMs: Schema.Number,
    sessionId: SessionId,
    reason: Schema.optionalKey(Schema.String),
  }),
  Schema.Struct({
    type: Schema.Literal("mouse.error"),
    error: Schema.String,
    steps: Schema.Int,
    elapsedMs: Schema.Number,
  }),
]);
export type TraceEntry = typeof TraceEntry.Type;

/** `ts` is in milliseconds since the epoch. */
export type TraceRecord = TraceEntry & { readonly ts: number };

export interface TraceService {
  /** Where the records go, if that is a file. */
  readonly file: string | undefined;
  /** Stamps the entry with the time and appends it. */
  readonly write: (entry: TraceEntry) => Effect.Effect<void, TraceError>;
}

/** The run's records. */
export class Trace extends Context.Service<Trace, TraceService>()("mouser/Trace") {}
