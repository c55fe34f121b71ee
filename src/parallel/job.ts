import * as Effect from "effect/Effect";
import { Copies, type Copy, type CopyRequest, type Kept } from "../../services/Copies.ts";
import type { ProbeError } from "../../services/Probe.ts";
import type { Conclusion } from "../loop/budget.ts";
import type { RunState } from "../loop/RunState.ts";
import type { LoopResult } from "../loop/run.ts";
import { oneLine } from "../text/clip.ts";
import { printable } from "../text/printable.ts";

/** How a job ended. A failure ends that job alone. */
export type JobEnd<E> =
  | (Conclusion & { readonly run?: RunState | undefined })
  | { readonly outcome: "error"; readonly reason: string; readonly error: E; readonly run?: undefined };

export const INTERRUPTED: Conclusion = { outcome: "aborted", reason: "it was stopped" };

export const failedWith = <E extends Error>(error: E): JobEnd<E> => ({
  outcome: "error",
  reason: error.message,
  error,
});

/** The loop, in a copy. It reports its end to `onEnd`, as an interrupted run returns nothing. */
export type Work<E, R = never> = (
  copy: Copy,
  onEnd: (result: LoopResult) => Effect.Effect<void>,
) => Effect.Effect<unknown, E, R>;

export interface Worked<E> {
  /** Absent if the copy could not be made. */
  readonly copy: Copy | undefined;
  readonly end: JobEnd<E | ProbeError>;
}

/** Does the work in a new copy. `settle` always gets the copy, whether the work ends, fails or is interrupted. */
export const workInCopy = <E extends Error, R>(
  request: CopyRequest,
  work: Work<E, R>,
  settle: (worked: Worked<E>) => Effect.Effect<void>,
): Effect.Effect<void, never, Copies | R> =>
  Effect.suspend(() => {
    let end: JobEnd<E | ProbeError> = INTERRUPTED;
    let copy: Copy | undefined;
    const onEnd = ({ outcome, reason, run }: LoopResult): Effect.Effect<void> =>
      Effect.sync(() => {
        end = { outcome, reason, run };
      });
    return Effect.uninterruptibleMask((restore) =>
      Effect.gen(function* () {
        copy = yield* (yield* Copies).open(request);
        yield* restore(work(copy, onEnd));
      }),
    ).pipe(
      Effect.catch((error) =>
        Effect.sync(() => {
          end = failedWith(error);
        }),
      ),
      Effect.onExit(() => settle({ copy, end })),
    );
  });

/** Stores whatever was done, with the outcome as its note. */
export const keepWork = <E>({ copy, end }: Worked<E>): Effect.Effect<Kept> =>
  copy?.keep({
    note: `Outcome: ${end.outcome}: ${oneLine(printable(end.reason), 1000)}`,
    except: end.run?.checkOutputs ?? [],
    always: end.outcome !== "aborted" && end.outcome !== "error",
  }) ?? Effect.succeed({ files: 0 });
