import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import type { Probe, ProbeError } from "../../services/Probe.ts";
import { NO_TOKENS } from "../../services/Tokens.ts";
import type { Trace, TraceError } from "../../services/Trace.ts";
import type { TaskState } from "../task/taskState.ts";
import { oneLine } from "../text/clip.ts";
import type { Conclusion } from "./budget.ts";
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

/** Stores the end of a run, and closes its trace. */
export const finish = Effect.fnUntraced(function* (
  run: RunState,
  conclusion: Conclusion,
): Effect.fn.Return<LoopResult, ProbeError | TraceError, Probe | Trace> {
  const { rounds, results, spent, elapsedMs, conversation } = yield* checkpoint({ ...run, conclusion });
  const counts = { rounds: rounds.length, totalSteps: spent.steps };
  const checksRun = results.map(({ name }) => name);
  yield* writeTrace({
    type: "mouse.done",
    ...conclusion,
    ...counts,
    checksRun,
    tokens: spent.tokens,
    elapsedMs,
    sessionId: conversation,
  });
  return { ...conclusion, ...counts, state: run.task, run: { ...run, conclusion } };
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
    Cause.hasInterruptsOnly(cause)
      ? {
          type: "mouse.done",
          ...ABORTED,
          rounds: 0,
          checksRun: [],
          totalSteps: steps,
          tokens: NO_TOKENS,
          elapsedMs,
          sessionId: null,
        }
      : { type: "mouse.error", error: oneLine(Cause.prettyErrors(cause)[0]?.message ?? "", 2000), steps, elapsedMs },
  );
