import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import type { Probe, ProbeError } from "../../services/Probe.ts";
import { NO_TOKENS } from "../../services/Tokens.ts";
import type { Trace, TraceEntry, TraceError } from "../../services/Trace.ts";
import type { TaskState } from "../task/taskState.ts";
import { oneLine } from "../text/clip.ts";
import type { Conclusion, Spent } from "./budget.ts";
import type { RunState } from "./RunState.ts";
import { checkpoint, writeTrace } from "./records.ts";
import { observeWork } from "./work.ts";

export interface LoopResult extends Conclusion {
  readonly rounds: number;
  readonly totalSteps: number;
  readonly state: TaskState;
  readonly run: RunState;
}

export const ABORTED: Conclusion = { outcome: "aborted", reason: "the run was interrupted" };

export const loopResult = (run: RunState, conclusion: Conclusion): LoopResult => ({
  ...conclusion,
  rounds: run.rounds.length,
  totalSteps: run.spent.steps,
  state: run.task,
  run,
});

interface End {
  readonly outcome: Conclusion["outcome"] | "error";
  readonly reason: string;
  readonly run?: RunState | undefined;
}

/** The last record of a trace. In one that stands for several jobs, what was spent is more than the run's own. */
export const closingRecord = (
  { outcome, reason, run }: End,
  { steps, tokens }: Spent,
  elapsedMs: number,
): TraceEntry =>
  outcome === "error"
    ? { type: "mouse.error", error: oneLine(reason, 2000), steps, elapsedMs }
    : {
        type: "mouse.done",
        outcome,
        reason,
        rounds: run?.rounds.length ?? 0,
        checksRun: run?.results.map(({ name }) => name) ?? [],
        totalSteps: steps,
        tokens,
        elapsedMs,
        sessionId: run?.conversation ?? null,
      };

/** Stores the end of a run, and closes its trace. */
export const finish = Effect.fnUntraced(function* (
  run: RunState,
  conclusion: Conclusion,
): Effect.fn.Return<LoopResult, ProbeError | TraceError, Probe | Trace> {
  const ended = yield* checkpoint({ ...run, conclusion });
  yield* writeTrace(closingRecord({ ...conclusion, run: ended }, ended.spent, ended.elapsedMs));
  return loopResult(ended, conclusion);
});

/** A run that is stopped in mid-turn takes one last snapshot, so that its summary and `undo` know of its edits. */
export const lastLook = (state: RunState): Effect.Effect<RunState, never, Probe> =>
  observeWork(state).pipe(
    Effect.interruptible,
    Effect.timeout("1 second"),
    Effect.orElseSucceed(() => state),
  );

/** Closes the trace of a run that failed, or that was interrupted before it had a state. */
export const traceEarlyEnd = (
  cause: Cause.Cause<unknown>,
  steps: number,
  elapsedMs: number,
): Effect.Effect<void, TraceError, Trace> =>
  writeTrace(
    closingRecord(
      Cause.hasInterruptsOnly(cause)
        ? ABORTED
        : { outcome: "error", reason: Cause.prettyErrors(cause)[0]?.message ?? "" },
      { steps, tokens: NO_TOKENS },
      elapsedMs,
    ),
  );
