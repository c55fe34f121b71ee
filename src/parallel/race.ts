import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import type { Copies, Kept } from "../../services/Copies.ts";
import type { Probe, ProbeError } from "../../services/Probe.ts";
import type { RunState } from "../loop/RunState.ts";
import { adopt } from "./adopt.ts";
import { type JobEnd, keepWork, type Work, type Worked, workInCopy } from "./job.ts";

export interface RaceOptions<E, R> {
  readonly task: string;
  readonly attempts: ReadonlyArray<Work<E, R>>;
  /** Attempts are numbered from 1. */
  readonly onEnd: (number: number, end: JobEnd<E | ProbeError>) => Effect.Effect<void>;
  /** Told where an attempt's work is, if the race ends with none applied. */
  readonly onKept: (number: number, kept: Kept) => Effect.Effect<void>;
}

export interface Applied {
  readonly winner: number;
  readonly run: RunState;
}

/**
 * Runs the attempts at once, each in a copy. The first that is satisfied stops the others and is applied.
 * Unless that happens, every attempt's work is kept as a patch.
 */
export const raceAttempts = Effect.fn("mouser.race")(function* <E extends Error, R>({
  task,
  attempts,
  onEnd,
  onKept,
}: RaceOptions<E, R>): Effect.fn.Return<Applied | undefined, ProbeError, Copies | Probe | R> {
  // In the order in which they ended.
  const ended = new Map<number, Worked<E>>();
  const won = yield* Deferred.make<void>();
  let applied: Applied | undefined;

  const attempt = (work: Work<E, R>, index: number): Effect.Effect<void, never, Copies | R> =>
    workInCopy({ task, number: index + 1, keepAs: "patch" }, work, (worked) => {
      ended.set(index + 1, worked);
      const signal = worked.end.outcome === "satisfied" ? Deferred.succeed(won, undefined) : Effect.void;
      return Effect.andThen(onEnd(index + 1, worked.end), signal);
    });

  const applyFirst = Effect.gen(function* () {
    for (const [winner, { copy, end }] of ended) {
      if (copy && end.run && end.outcome === "satisfied") applied ??= { winner, run: yield* adopt(copy, end.run) };
    }
  });

  const clearUp = Effect.suspend(() =>
    Effect.forEach(
      ended,
      ([number, worked]) =>
        applied
          ? (worked.copy?.discard ?? Effect.void)
          : Effect.flatMap(keepWork(worked), (kept) => onKept(number, kept)),
      { concurrency: 4 },
    ),
  );

  yield* Effect.raceFirst(Effect.forEach(attempts, attempt, { concurrency: "unbounded" }), Deferred.await(won)).pipe(
    Effect.andThen(Effect.uninterruptible(applyFirst)),
    Effect.ensuring(clearUp),
  );
  return applied;
});
