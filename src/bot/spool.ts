import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { UsageError } from "../../services/UsageError.ts";

/** Output that may be too large to be one string. */
export type LongText = Stream.Stream<string, UsageError>;

/** Holds text in named sections until it can be written in order. A layer keeps it out of memory. */
export interface Spool {
  readonly add: (section: string, text: string) => Effect.Effect<void, UsageError>;
  readonly read: (section: string) => LongText;
}

export const wholeText = (text: LongText, limit: number, refusal: string): Effect.Effect<string, UsageError> =>
  Stream.runFoldEffect(
    text,
    () => "",
    (whole, piece) =>
      whole.length + piece.length > limit
        ? Effect.fail(new UsageError({ message: refusal }))
        : Effect.succeed(whole + piece),
  );
