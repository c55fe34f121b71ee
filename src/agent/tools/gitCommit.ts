import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { rulesFor } from "../../policy/permissions.ts";
import { ruleOnShell } from "../../policy/shellRules.ts";
import { commandOutput, defineTool, refuse, type Tool } from "./tool.ts";

export const gitCommitTool: Tool = defineTool({
  name: "git_commit",
  description: "Commit the staged changes.",
  category: "git",
  effect: "commands",
  input: { message: Schema.NonEmptyString },
  prepare: ({ message }, context) => {
    // A rule that forbids the command forbids the tool too.
    const rules = rulesFor(context.policy.permissions, "bash").filter(([pattern]) => pattern !== "*");
    const { action, because } = ruleOnShell(rules, "git commit -m message");
    if (action === "deny") return refuse(`Denied by the policy: ${because}.`);
    return Effect.succeed({
      subjects: ["commit"],
      preview: Effect.succeed(`git commit\n${message}`),
      run: commandOutput(context, ["git", "commit", "--file=-"], { stdin: message, timeoutMs: 120_000 }),
    });
  },
});
