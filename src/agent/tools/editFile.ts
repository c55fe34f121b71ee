import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import { guardPath } from "./guard.ts";
import { diffOf, readTextFile } from "./textFile.ts";
import { defineTool, refuse, type Tool } from "./tool.ts";

const withLf = (text: string): string => text.replaceAll("\r\n", "\n");

/** Where a position in `withLf(text)` lies in `text`. */
const originalPosition = (text: string, position: number): number => {
  let found = position;
  for (let at = text.indexOf("\r\n"); at >= 0 && at < found; at = text.indexOf("\r\n", at + 2)) found += 1;
  return found;
};

/** Replaces the one place that matches, whatever its line ends. The new text takes the line ends found there. */
export const replaceOnce = (text: string, oldString: string, newString: string): Result.Result<string, string> => {
  if (oldString === "") return Result.fail("old_string is empty. Use write_file to create a file.");
  const [haystack, needle] = [withLf(text), withLf(oldString)];
  const at = haystack.indexOf(needle);
  if (at < 0)
    return Result.fail(
      "old_string was not found. Read the file again and copy the text exactly, without line numbers.",
    );
  if (haystack.includes(needle, at + 1))
    return Result.fail("old_string matches more than one place. Add surrounding lines until it is unique.");
  const [start, end] = [originalPosition(text, at), originalPosition(text, at + needle.length)];
  const nearestBreak = text.includes("\n", start) ? text.indexOf("\n", start) : text.lastIndexOf("\n");
  const replacement = withLf(newString).replaceAll("\n", text[nearestBreak - 1] === "\r" ? "\r\n" : "\n");
  return Result.succeed(text.slice(0, start) + replacement + text.slice(end));
};

export const editFileTool: Tool = defineTool({
  name: "edit_file",
  description: "Replace old_string, which must match exactly once.",
  category: "edit",
  effect: "writes",
  input: { path: Schema.String, old_string: Schema.String, new_string: Schema.String },
  prepare: Effect.fnUntraced(function* ({ path: given, old_string, new_string }, context) {
    const { path, subjects } = yield* guardPath(context, given, "edit");
    // Worked out afresh for the write, as the file can change while the user is asked.
    const edited = Effect.gen(function* () {
      const { text, encode } = yield* readTextFile(context.workspace, path);
      const next = yield* Effect.catch(Effect.fromResult(replaceOnce(text, old_string, new_string)), refuse);
      const bytes = encode(next) ?? (yield* refuse(`${path} is not UTF-8, and its encoding cannot hold new_string.`));
      return { bytes, diff: diffOf(path, text, next) };
    });
    return {
      subjects,
      saves: path,
      preview: Effect.map(edited, ({ diff }) => diff),
      run: Effect.flatMap(edited, ({ bytes, diff }) =>
        Effect.as(context.workspace.writeFile(path, bytes), { text: `Edited ${path}.`, diff }),
      ),
    };
  }),
});
