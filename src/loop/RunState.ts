import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { Change, Check, CheckResult, Snapshot } from "../../services/Probe.ts";
import { Tokens } from "../../services/Tokens.ts";
import { RoundKind, RoundRecord } from "../../services/Trace.ts";
import { TaskState } from "../task/taskState.ts";
import { Finding } from "../verdict/Finding.ts";
import { Verdict } from "../verdict/judge.ts";
import { Standard } from "../verdict/Standard.ts";
import { Budget, Conclusion, Spent } from "./budget.ts";

const Texts = Schema.Array(Schema.String);

export const RoundSummary = Schema.Struct({ ...RoundRecord.fields, findings: Schema.Array(Finding), tokens: Tokens });
export type RoundSummary = typeof RoundSummary.Type;

/** All that a run knows. A round can be taken from it alone, by any process that has the run's snapshots. */
export const RunState = Schema.Struct({
  version: Schema.Literal(1),
  task: TaskState,
  model: Schema.String,
  engine: Schema.String,
  conversation: Schema.NullOr(Schema.String),
  /** One turn with no checks, whose end is reported as unverified. */
  unchecked: Schema.Boolean,

  budget: Budget,
  spent: Spent,
  elapsedMs: Schema.Number,

  /** The workspace before anything ran, which `undo` goes back to. */
  origin: Snapshot,
  head: Schema.NullOr(Schema.String),
  standard: Standard,
  /** The standard's checks, and those that have appeared since. */
  checks: Schema.Array(Check),

  /** The latest snapshot, which `results` and `verdict` are about if it is `checked`. */
  tree: Snapshot,
  checked: Snapshot,
  results: Schema.Array(CheckResult),
  verdict: Verdict,
  /** What the agent's turns have changed, taken together. */
  work: Schema.Array(Change),
  /** Files that the checks themselves write. */
  checkOutputs: Texts,
  /** A digest of `work` for each tree that the agent has left. */
  seen: Texts,
  idleRounds: Schema.Int,
  /** The keys of the findings that the agent has been told to restore. */
  warned: Texts,
  /** The reviews so far. The same findings on the same edits are not reviewed twice. */
  reviews: Schema.Array(Schema.Struct({ digest: Schema.String, accepted: Schema.Boolean })),
  secondLook: Schema.Boolean,

  rounds: Schema.Array(RoundSummary),
  next: Schema.Struct({ kind: RoundKind, prompt: Schema.String }),
  /** Set once the run has ended. */
  conclusion: Schema.NullOr(Conclusion),
});
export type RunState = typeof RunState.Type;

/** Hears of a run's state whenever it moves, so that an interrupted run can still say where it stood. */
export const StateListener: Context.Reference<(state: RunState) => void> = Context.Reference<(state: RunState) => void>(
  "mouser/StateListener",
  { defaultValue: () => () => {} },
);

export const noteState = (state: RunState): Effect.Effect<RunState> =>
  StateListener.useSync((listen) => {
    listen(state);
    return state;
  });
