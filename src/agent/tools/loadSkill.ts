import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { defineTool, refuse, type Tool } from "./tool.ts";

export const loadSkillTool: Tool = defineTool({
  name: "load_skill",
  description: "Read a listed skill.",
  category: "read",
  effect: "reads",
  input: { name: Schema.String },
  prepare: ({ name }, { skills }) => {
    const wanted = name.trim().toLowerCase().replace(/\.md$/, "");
    const skill = skills.find(({ names }) => names.some((known) => known.toLowerCase() === wanted));
    if (!skill)
      return refuse(
        `There is no such skill. The skills are: ${skills.map(({ names }) => names[0]).join(", ") || "none"}.`,
      );
    return Effect.succeed({ subjects: [skill.path], run: Effect.succeed({ text: `[${skill.path}]\n${skill.text}` }) });
  },
});
