import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { gitQuery } from "./gitQuery.ts";
import { guardPath } from "./guard.ts";
import { defineTool, type Tool } from "./tool.ts";

const PLAIN = ["--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"];
const NO_SECRETS = [":(exclude,icase,glob)**/.env", ":(exclude,icase,glob)**/.env.*", ":(exclude,icase,glob)**/.envrc"];

export const gitDiffTool: Tool = defineTool({
  name: "git_diff",
  description: "Show uncommitted changes.",
  category: "git",
  effect: "reads",
  input: { staged: Schema.optionalKey(Schema.Boolean), path: Schema.optionalKey(Schema.String) },
  prepare: ({ staged, path: given = "." }, context) =>
    Effect.map(guardPath(context, given, "read"), ({ path }) => ({
      subjects: ["diff"],
      run: gitQuery(context, ["diff", ...PLAIN, ...(staged ? ["--cached"] : []), "--", `./${path}`, ...NO_SECRETS]),
    })),
});
