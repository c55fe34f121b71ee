import type { Variables } from "./loading.ts";

/**
 * Runs inside `opencode acp`, and has it ask before every use of `tools`. Settings could not do that: they would
 * replace the user's own `deny` rules, and a repository's settings would override them. `added` are the variables
 * that were set for OpenCode alone.
 */
export const askingPlugin = (tools: ReadonlyArray<string>, added: Variables): string => String.raw`
const covers = (key, tool) => new RegExp("^" + key.replace(/[^\w*?]/g, "\\$&").replace(/[*?]/g, ".$&") + "$").test(tool);

const tighten = (scope, first) => {
  const permission = { ...scope.permission };
  for (const tool of ${JSON.stringify(tools)}) {
    const patterns = { ...first };
    for (const [key, entry] of Object.entries(scope.permission ?? {})) {
      if (!covers(key, tool)) continue;
      for (const [pattern, action] of Object.entries(typeof entry === "string" ? { "*": entry } : entry)) {
        // The last match decides, so a pattern that comes again moves to the end.
        delete patterns[pattern];
        patterns[pattern] = action === "deny" ? action : "ask";
      }
    }
    delete permission[tool];
    permission[tool] = patterns;
  }
  // A subagent works in a session of its own, whose calls the client never hears of.
  delete permission.task;
  scope.permission = { ...permission, task: "deny" };
};

export const Mouser = async () => ({
  config: async (config) => {
    tighten(config, { "*": "ask" });
    for (const agent of Object.values(config.agent ?? {})) tighten(agent, {});
  },
  "shell.env": async (_, { env }) => {
    for (const name of ${JSON.stringify(Object.keys(added))}) env[name] = undefined;
  },
});
`;
