import { splitLines } from "../text/bytes.ts";

/** The tasks of a file: one to a line, less blank lines and those that start with `#`. */
export const parseTaskList = (text: string): ReadonlyArray<string> =>
  splitLines(text)
    .map((line) => line.trim())
    .filter((line) => line !== "" && !line.startsWith("#"));
