import { styleText } from "node:util";
import * as Effect from "effect/Effect";

type Style = Parameters<typeof styleText>[0];

// A reader that goes away, as `head` does, must not end a run. Data that a full disk lost is a failure, though.
let lostOutput: string | undefined;
process.stderr.on("error", () => {});
process.stdout.on("error", ({ code, message }: NodeJS.ErrnoException) => {
  if (code !== "EPIPE" && code !== "ECONNRESET" && code !== "EIO") lostOutput ??= message;
});

export type Painter = (style: Style, text: string) => string;

/** Data, on standard output. Pass outside text through `printable` first. */
export const printOut = (text: string): Effect.Effect<void> =>
  Effect.sync(() => void process.stdout.write(`${text}\n`));

/** Anything that is not data, on standard error. */
export const printErr = (text: string): Effect.Effect<void> =>
  Effect.sync(() => void process.stderr.write(`${text}\n`));

/** Styles text for a stream, if that is a terminal which wants colour. */
export const painter =
  (stream: NodeJS.WriteStream): Painter =>
  (style, text) =>
    stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;

/** Exits once all output has been written, since exiting at once would cut a pipe short. */
export const exitWhenFlushed = (code: number): void => {
  // A write's error is emitted only after its callback.
  process.stdout.write("", () =>
    setImmediate(() => {
      const complaint = lostOutput ? `mouser: cannot write to standard output: ${lostOutput}\n` : "";
      process.stderr.write(complaint, () => process.exit(code || (lostOutput ? 1 : 0)));
    }),
  );
};
