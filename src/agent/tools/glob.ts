import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { matchesAny } from "../../text/globs.ts";
import { joinPath, within } from "../../text/paths.ts";
import { isReadable } from "./guard.ts";
import { search } from "./search.ts";
import { defineTool, refuse, type Tool } from "./tool.ts";

export const globTool: Tool = defineTool({
  name: "glob",
  description: "List files that match a glob.",
  category: "glob",
  effect: "reads",
  input: { pattern: Schema.String },
  prepare: ({ pattern }, { workspace, policy }) => {
    const relative = within(workspace.root, joinPath(workspace.root, pattern));
    if (relative === undefined) return refuse(`${pattern} is outside the workspace.`);
    const matches = matchesAny([relative || "**"]);
    const readable = isReadable(policy);
    // Most patterns name an extension, which ripgrep can sift by far faster.
    const extension = /\*[^/*]*(\.\w+)$/.exec(relative)?.[1];
    return Effect.succeed({
      subjects: [pattern],
      run: search(workspace, {
        ripgrep: ["--files", ...(extension ? [`--type-add=wanted:*${extension}`, "--type=wanted"] : [])],
        gitGrep: ["--files-without-match", "--max-count=1", "-E", "-e", "a^b"],
        separator: "\0",
        take: (path) => (matches(path) && readable(path) ? path : undefined),
        limit: 50,
      }),
    });
  },
});
