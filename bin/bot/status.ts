import * as Effect from "effect/Effect";
import { oneLine } from "../../src/text/clip.ts";
import { printable } from "../../src/text/printable.ts";
import { painter } from "../output.ts";

const CLEAR_LINE = "\r\x1b[K";

export interface StatusLine {
  readonly show: (status: string) => Effect.Effect<void>;
  readonly clear: Effect.Effect<void>;
}

/** One line of progress on standard error, if that is a terminal. */
export const statusLine = (quiet: boolean): StatusLine => {
  const { stderr } = process;
  const write = (text: string): Effect.Effect<void> =>
    Effect.sync(() => void (quiet || !stderr.isTTY || stderr.write(CLEAR_LINE + text)));
  return {
    show: (status) => write(painter(stderr)("dim", printable(oneLine(status, (stderr.columns || 80) - 1)))),
    clear: write(""),
  };
};
