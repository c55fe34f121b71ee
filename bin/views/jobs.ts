import type { Kept } from "../../services/Copies.ts";
import type { JobEnd } from "../../src/parallel/job.ts";
import { oneLine } from "../../src/text/clip.ts";
import { printable } from "../../src/text/printable.ts";
import { plural } from "../../src/text/words.ts";
import type { Painter } from "../output.ts";

export const endLine = ({ outcome, reason }: Pick<JobEnd<unknown>, "outcome" | "reason">, style: Painter): string => {
  const colour = outcome === "satisfied" ? "green" : outcome === "blocked" || outcome === "error" ? "red" : "yellow";
  return `${style(colour, outcome)}: ${oneLine(printable(reason), 400)}`;
};

/** Where a job's work is, a line for each place. */
export const keptLines = ({ branch, patch, folder, files }: Kept): ReadonlyArray<string> =>
  [
    branch && `branch ${branch} (${files > 0 ? plural(files, "file") : "no changes"})`,
    patch && `${branch ? "edits that no commit may hold, as a " : ""}patch ${printable(patch)}`,
    folder && `not all of the work could be stored, so its folder stays: ${printable(folder)}`,
  ].filter((line): line is string => Boolean(line));
