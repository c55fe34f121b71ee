import * as Effect from "effect/Effect";
import type { Mode } from "../../../services/Engine.ts";
import type { McpTool } from "../../../services/Mcp.ts";
import { clip } from "../../text/clip.ts";
import { bashTool } from "./bash.ts";
import { editFileTool } from "./editFile.ts";
import { fetchUrlTool } from "./fetchUrl.ts";
import { gitCommitTool } from "./gitCommit.ts";
import { gitDiffTool } from "./gitDiff.ts";
import { gitStatusTool } from "./gitStatus.ts";
import { globTool } from "./glob.ts";
import { grepTool } from "./grep.ts";
import { lintFileTool } from "./lintFile.ts";
import { loadSkillTool } from "./loadSkill.ts";
import { readFileTool } from "./readFile.ts";
import { subagentRunTool } from "./subagentRun.ts";
import { OUTPUT_LIMITS, type Tool, ToolError } from "./tool.ts";
import { writeFileTool } from "./writeFile.ts";

const BUILT_IN: ReadonlyArray<Tool> = [
  ...[readFileTool, globTool, grepTool, fetchUrlTool, lintFileTool, gitStatusTool, gitDiffTool, loadSkillTool],
  ...[writeFileTool, editFileTool, bashTool, gitCommitTool, subagentRunTool],
];

const fromMcp = ({ name, description, parameters, readOnly, call }: McpTool): Tool => ({
  name,
  description,
  parameters,
  category: "mcp",
  effect: readOnly ? "reads" : "commands",
  prepare: (input) =>
    Effect.succeed({
      subjects: [name],
      preview: Effect.succeed(`${name} ${JSON.stringify(input, null, 2)}`),
      run: Effect.mapBoth(call(input), {
        onFailure: ({ message }) => new ToolError({ message }),
        onSuccess: ({ ok, text }) => ({ ok, text: clip(text, OUTPUT_LIMITS, "ask for less at a time") }),
      }),
    }),
});

/** A mode that may change nothing has no tool that could, so there is no rule to get round. */
export const toolsFor = (mode: Mode, mcp: ReadonlyArray<McpTool>): ReadonlyArray<Tool> =>
  mode === "review"
    ? []
    : [...BUILT_IN, ...mcp.map(fromMcp)].filter(({ effect }) => mode === "run" || effect === "reads");
