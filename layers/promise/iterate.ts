import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";

/** A host may answer at once, later, or piece by piece. */
export type Answer<Whole, Piece> = Whole | PromiseLike<Whole> | AsyncIterable<Piece>;

/** A host's answer as a stream. Interrupting the stream aborts the signal, and waits for nothing that ignores it. */
export const streamOf = <Whole, Piece, E>(
  call: (signal: AbortSignal) => Answer<Whole, Piece>,
  piecesOf: (whole: Whole) => ReadonlyArray<Piece>,
  onError: (message: string) => E,
): Stream.Stream<Piece, E> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const controller = new AbortController();
      async function* pieces(): AsyncGenerator<Piece> {
        const answer = await call(controller.signal);
        yield* Symbol.asyncIterator in Object(answer) ? (answer as AsyncIterable<Piece>) : piecesOf(answer as Whole);
      }
      const iterator = pieces();
      let finished = false;
      yield* Effect.addFinalizer(() =>
        Effect.sync(() => {
          if (!finished) controller.abort();
          iterator.return(undefined).catch(() => {});
        }),
      );
      const next = async (): Promise<IteratorResult<Piece>> => {
        const result = await iterator.next();
        finished = result.done === true;
        return result;
      };
      return Stream.fromAsyncIterable({ [Symbol.asyncIterator]: () => ({ next }) }, (error) =>
        onError(error instanceof Error ? error.message : String(error)),
      );
    }),
  );
