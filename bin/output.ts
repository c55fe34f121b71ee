import { styleText } from "node:util";
import * as Effect from "effect/Effect";

type Style = Parameters<typeof styleText>[0];

// A reader that goes away, as `head` does, must not end a run.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

/** Data, on standard output. Pass outside text through `printable` first, unless it is JSON. */
export const printOut = (text: string): Effect.Effect<void> =>
  Effect.sync(() => void process.stdout.write(`${text}\n`));

/** Anything that is not data, on standard error. */
export const printErr = (text: string): Effect.Effect<void> =>
  Effect.sync(() => void process.stderr.write(`${text}\n`));

/** Styles text for a stream, if that is a terminal which wants colour. */
export const painter =
  (stream: NodeJS.WriteStream) =>
  (style: Style, text: string): string =>
    stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;

/** Exits once all output has been written, since exiting at once would cut a pipe short. */
export const exitWhenFlushed = (code: number): void => {
  process.stdout.write("", () => process.stderr.write("", () => process.exit(code)));
};
