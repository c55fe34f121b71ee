import * as Predicate from "effect/Predicate";
import type { ToolUse } from "../../services/Engine.ts";
import { oneLine } from "../text/clip.ts";
import { printable } from "../text/printable.ts";

const MAIN_ARGUMENTS = ["command", "pattern", "path", "filePath", "url", "name", "task", "message"];

/** A tool call in a few words, such as `read_file src/a.ts`. */
export const toolSummary = ({ name, input }: ToolUse, width: number): string => {
  const main = MAIN_ARGUMENTS.map((key) => (Predicate.hasProperty(input, key) ? input[key] : undefined)).find(
    Predicate.isString,
  );
  return oneLine(printable(`${name} ${main ?? ""}`), width);
};

/** A reply without its audit block, which the summary stands for. */
export const withoutAudit = (text: string): string =>
  text.replace(/^[^\w\n]*MOUSE_AUDIT\W*$[\s\S]*?(?:END_MOUSE_AUDIT.*|(?![\s\S]))/m, "").trim();
