import type * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import type { UsageError } from "../../services/UsageError.ts";
import { toBytes } from "../text/bytes.ts";

/** Holds text in named sections until it can be written in order. A layer keeps it out of memory. */
export interface Spool {
  readonly add: (section: string, text: string) => Effect.Effect<void, UsageError>;
  readonly read: (section: string) => Stream.Stream<Uint8Array, UsageError>;
}

/** Output that may be too large to be one string. */
export type LongText = Stream.Stream<string | Uint8Array, UsageError>;

export const wholeText = (text: LongText): Effect.Effect<string, UsageError> =>
  Stream.mkString(Stream.decodeText(Stream.map(text, toBytes)));
