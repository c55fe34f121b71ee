import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { bashArgv } from "../../workspace/commands.ts";
import { Count, commandOutput, defineTool, type Tool } from "./tool.ts";

const DEFAULT_SECONDS = 120;
const MOST_SECONDS = 3600;

// Nobody is there to answer an editor, a pager or a prompt.
const UNATTENDED = { GIT_EDITOR: "true", GIT_PAGER: "cat", GIT_TERMINAL_PROMPT: "0", PAGER: "cat" };

export const bashTool: Tool = defineTool({
  name: "bash",
  description: "Run a command in the workspace, in a new shell. timeout is in seconds (120).",
  category: "bash",
  effect: "commands",
  input: { command: Schema.String, timeout: Count },
  prepare: ({ command, timeout }, context) =>
    Effect.succeed({
      command,
      preview: Effect.succeed(`$ ${command}`),
      run: commandOutput(context, bashArgv(command), {
        timeoutMs: Math.min(timeout || DEFAULT_SECONDS, MOST_SECONDS) * 1000,
        env: UNATTENDED,
        background: context.background,
        advice: "to see them, send the output to a file and search that",
      }),
    }),
});
