import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { clip } from "../../text/clip.ts";
import { Count, defineTool, type Tool } from "./tool.ts";

const DEFAULT_STEPS = 8;
const MOST_STEPS = 15;

export const subagentRunTool: Tool = defineTool({
  name: "subagent_run",
  description: "Have a read-only agent research a task. mode: ask or plan.",
  category: "read",
  effect: "delegates",
  input: { task: Schema.NonEmptyString, mode: Schema.optionalKey(Schema.Literals(["ask", "plan"])), max_turns: Count },
  prepare: ({ task, mode = "ask", max_turns }, { subagent }) =>
    Effect.succeed({
      run: Effect.map(subagent(task, mode, Math.min(max_turns || DEFAULT_STEPS, MOST_STEPS)), (reply) => ({
        text: clip(reply, { head: 0, tail: 8000 }),
      })),
    }),
});
