import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import * as Effect from "effect/Effect";
import { io } from "../../layers/workspace/localFiles.ts";
import { UsageError } from "../../services/UsageError.ts";
import { toText } from "../../src/text/bytes.ts";

const LONGEST_BYTES = 64 * 1024 * 1024;

/** A text file that the user names, or standard input for `-`. */
export const readNamedFile = Effect.fnUntraced(function* (file: string): Effect.fn.Return<string, UsageError> {
  const refusal = (problem: string): UsageError => new UsageError({ message: `${file}: ${problem}` });
  const bytes = yield* Effect.mapError(
    io(() => readFileSync(file === "-" ? 0 : file)),
    ({ message }) => refusal(message),
  );
  if (bytes.length > LONGEST_BYTES) return yield* refusal("it is over 64 MiB");
  return isUtf8(bytes) && !bytes.includes(0) ? toText(bytes) : yield* refusal("it is not UTF-8 text");
});
