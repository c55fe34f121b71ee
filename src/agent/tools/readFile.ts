import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { type ClipLimits, clip } from "../../text/clip.ts";
import { plural } from "../../text/words.ts";
import { guardPath } from "./guard.ts";
import { readTextFile } from "./textFile.ts";
import { Count, defineTool, OUTPUT_LIMITS, type Tool } from "./tool.ts";

const DEFAULT_LINES = 200;
const LONGEST_LINE: ClipLimits = { head: 1500, tail: 500 };

const numbered = (text: string, offset: number, limit: number): string => {
  const lines = text
    .replace(/^\uFEFF/, "")
    .replace(/\r?\n$/, "")
    .split(/\r?\n/);
  if (offset > lines.length) return `The file has only ${plural(lines.length, "line")}.`;
  const shown: Array<string> = [];
  let room = OUTPUT_LIMITS.head + OUTPUT_LIMITS.tail;
  for (const line of lines.slice(offset - 1, offset - 1 + limit)) {
    const row = `${offset + shown.length}|${clip(line, LONGEST_LINE)}`;
    room -= row.length + 1;
    if (room < 0) break;
    shown.push(row);
  }
  const next = offset + shown.length;
  return (
    shown.join("\n") +
    (next <= lines.length ? `\n[${plural(lines.length, "line")} in all; go on with offset=${next}]` : "")
  );
};

export const readFileTool: Tool = defineTool({
  name: "read_file",
  description: "Read numbered lines, 200 from offset 1 by default.",
  category: "read",
  effect: "reads",
  input: { path: Schema.String, offset: Count, limit: Count },
  prepare: ({ path: given, offset, limit }, context) =>
    Effect.map(guardPath(context, given, "read"), ({ path, subjects }) => ({
      subjects,
      run: Effect.map(readTextFile(context.workspace, path), ({ text }) => ({
        text: text === "" ? "The file is empty." : numbered(text, offset || 1, limit || DEFAULT_LINES),
      })),
    })),
});
