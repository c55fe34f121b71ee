import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Queue from "effect/Queue";
import type * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import { Progress, type RunEvent } from "../../src/progress.ts";
import { layerTelemetry } from "../telemetry/index.ts";

/** Work that is under way. Its events wait for one reader, and end when it does. */
export interface Job<Result> extends AsyncIterable<RunEvent> {
  /** Settles once all that the work started has stopped. */
  readonly result: Promise<Result>;
}

export const launch = <Result, E>(
  work: Effect.Effect<Result, E, Scope.Scope>,
  signal: AbortSignal | undefined,
  whenAborted: () => Result,
): Job<Result> => {
  const events = Effect.runSync(Queue.unbounded<RunEvent, Cause.Done>());
  const wired = work.pipe(
    Effect.scoped,
    Effect.provideService(Progress, (event) => Effect.asVoid(Queue.offer(events, event))),
    Effect.provide(layerTelemetry),
  );
  const result = Effect.runPromiseExit(signal?.aborted ? Effect.interrupt : wired, { signal }).then((exit) => {
    Queue.endUnsafe(events);
    if (Exit.isSuccess(exit)) return exit.value;
    if (Cause.hasInterrupts(exit.cause)) return whenAborted();
    throw Cause.squash(exit.cause);
  });
  // A failure also ends the iteration, so a host that is still iterating has not left it unhandled.
  result.catch(() => {});
  return {
    result,
    async *[Symbol.asyncIterator]() {
      yield* Stream.toAsyncIterable(Stream.fromQueue(events));
      await result;
    },
  };
};
