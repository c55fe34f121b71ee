import * as Effect from "effect/Effect";
import { gitQuery } from "./gitQuery.ts";
import { defineTool, type Tool } from "./tool.ts";

export const gitStatusTool: Tool = defineTool({
  name: "git_status",
  description: "Show the branch and changed files.",
  category: "git",
  effect: "reads",
  input: {},
  prepare: (_, context) =>
    Effect.succeed({
      subjects: ["status"],
      run: gitQuery(context, ["status", "--short", "--branch", "--ignore-submodules=dirty"]),
    }),
});
