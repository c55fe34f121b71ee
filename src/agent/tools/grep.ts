import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { guardPath, isReadable } from "./guard.ts";
import { search } from "./search.ts";
import { defineTool, refuse, type Tool } from "./tool.ts";

const LONGEST_HIT = 300;

export const grepTool: Tool = defineTool({
  name: "grep",
  description: "Search file contents with a regex.",
  category: "grep",
  effect: "reads",
  input: { pattern: Schema.String, path: Schema.optionalKey(Schema.String) },
  prepare: Effect.fnUntraced(function* ({ pattern, path: given = "." }, context) {
    const { path, subjects } = yield* guardPath(context, given, "read");
    const [stat] = yield* context.workspace.stat([path]);
    if (stat?.kind !== "file" && stat?.kind !== "directory") return yield* refuse(`${given} is no file or folder.`);
    const readable = isReadable(context.policy);
    const wanted = ["-n", "-H", "-e", pattern, "--", `./${path}`];
    return {
      subjects,
      run: search(context.workspace, {
        ripgrep: ["--max-filesize=500K", "--engine=auto", "--max-count=41", ...wanted],
        gitGrep: ["-I", "-E", ...wanted],
        separator: "\n",
        take: (record) => {
          const [, file, line, text = ""] = /^([^\0]*)\0(\d+)[:\0](.*)$/s.exec(record) ?? [];
          return file !== undefined && readable(file)
            ? `${file}:${line}:${text.trimEnd().slice(0, LONGEST_HIT)}`
            : undefined;
        },
        limit: 40,
      }),
    };
  }),
});
