import type { Policy } from "../../services/Policy.ts";
import type { OpenCodePermission } from "./permissions.ts";

/** What the plugin is told, as JSON in `SETTINGS_VARIABLE`. */
export interface PluginSettings {
  readonly agent: string;
  readonly permission: OpenCodePermission;
  readonly mcp: boolean;
  /** Replaces the whole system prompt, instruction files included. */
  readonly onlySystem: string | undefined;
  readonly prune: Policy["context"]["prune"];
  /** Laid over the environment of the agent's commands. `null` removes a variable. */
  readonly shellEnv: Readonly<Record<string, string | null>>;
  readonly heartbeatMs: number;
}

export const SETTINGS_VARIABLE = "MOUSER_OPENCODE_SETTINGS";

/**
 * Runs inside OpenCode, for one turn. Settings alone cannot enforce a policy, since a repository's own are merged
 * with them and can reorder the rules; the `config` hook has the last word. The plugin reports on standard output,
 * which keeps its lines in order with OpenCode's.
 */
export const PLUGIN_SOURCE = String.raw`import { readFile, rm } from "node:fs/promises";
import { relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const settings = JSON.parse(process.env.${SETTINGS_VARIABLE});
const report = (type, fields) => process.stdout.write(JSON.stringify({ type: "mouser." + type, ...fields }) + "\n");
const without = (record, keys) => Object.fromEntries(Object.entries(record ?? {}).filter(([key]) => !(key in keys)));
const patternsOf = (entry) => (typeof entry === "string" ? { "*": entry } : (entry ?? {}));

// OpenCode matches paths from the top of the repository, and the policy from the workspace.
const below = (folder, patterns) =>
  Object.fromEntries(
    Object.entries(patterns).map(([path, action]) => [folder && path !== "*" ? folder + "/" + path : path, action]),
  );

const enforce = (config, folder) => {
  const permission = {};
  for (const [tool, entry] of Object.entries(settings.permission)) {
    const ours = below(tool === "edit" || tool === "read" ? folder : "", patternsOf(entry));
    const theirs = Object.entries(patternsOf(config.permission?.[tool]));
    const denies = Object.fromEntries(theirs.filter(([pattern, action]) => action === "deny" && pattern !== "*"));
    permission[tool] = entry === "deny" ? entry : { ...without(ours, denies), ...denies };
  }
  const agent = config.agent[settings.agent];
  Object.assign(agent, { name: settings.agent, mode: "primary", disable: false });
  agent.permission = { ...without(agent.permission, permission), ...permission };
  if (!settings.mcp) config.mcp = {};
};

const refusalOf = async (command) => {
  const id = crypto.randomUUID();
  const answer = new URL(id, import.meta.url);
  report("command", { id, command });
  while (true) {
    const refusal = await readFile(answer, "utf8").then(JSON.parse).catch(() => sleep(2));
    if (refusal !== undefined) return rm(answer, { force: true }).then(() => refusal);
  }
};

const pruned = (text, { thresholdChars, headChars, tailChars }) => {
  const omitted = text.length - headChars - tailChars;
  if (text.length <= thresholdChars || omitted <= 0) return text;
  const parts = [text.slice(0, headChars), "[" + omitted + " characters omitted]", text.slice(headChars + omitted)];
  return parts.join("\n").toWellFormed();
};

export const Mouser = async ({ directory, worktree }) => {
  const running = new Set();
  let streaming = false;
  // OpenCode retries every 429 and tells only its message, while the code for a spent quota is in the body.
  let refusal = "";
  const { fetch } = globalThis;
  globalThis.fetch = Object.assign(async (...request) => {
    const response = await fetch(...request);
    refusal = response.status === 429 ? (await response.clone().text().catch(() => "")).slice(0, 2000) : "";
    return response;
  }, fetch);
  setInterval(() => {
    if (streaming || running.size > 0) report("alive");
    streaming = false;
  }, settings.heartbeatMs).unref();

  return {
    config: async (config) => enforce(config, relative(worktree, directory)),
    event: async ({ event: { type, properties } }) => {
      const { part, info, status } = properties ?? {};
      if (type === "message.part.delta") streaming = true;
      if (part?.type === "tool") running[part.state.status === "running" ? "add" : "delete"](part.id);
      if (info?.summary === true && !info.finish) report("summary", { messageID: info.id });
      if (status?.type === "retry") report("retry", { message: status.message, body: refusal });
    },
    "shell.env": async (_, { env }) => {
      for (const [name, value] of Object.entries(settings.shellEnv)) env[name] = value ?? undefined;
    },
    "tool.execute.before": async ({ tool }, { args }) => {
      const reason = tool === "bash" && typeof args?.command === "string" && (await refusalOf(args.command));
      if (reason) throw new Error(reason);
    },
    "tool.execute.after": async (_, result) => {
      if (settings.prune.enabled && typeof result?.output === "string") result.output = pruned(result.output, settings.prune);
    },
    "experimental.chat.system.transform": async (_, { system }) => {
      if (settings.onlySystem) system.splice(0, system.length, settings.onlySystem);
    },
  };
};
`;
