import type { Mode } from "../../services/Engine.ts";
import { REVIEW_SYSTEM_PROMPT } from "../prompts/agent.ts";
import { isSecretVariable } from "../secrets.ts";
import { printable } from "../text/printable.ts";
import { type ConfigOptions, mergeConfig, type OpenCodeConfig, openCodeConfig } from "./config.ts";
import { QUICK_INSTALL, type Variables, withPlugin } from "./loading.ts";
import { allowsMcp, permissionFor } from "./permissions.ts";
import { type PluginSettings, SETTINGS_VARIABLE } from "./plugin.ts";

/** All that decides how one OpenCode process is started. */
export interface Invocation extends ConfigOptions {
  readonly model: string;
  readonly mode: Mode;
  readonly task: string;
  readonly session: string | undefined;
  readonly yolo: boolean;
  readonly env: Variables;
  /** The user's settings, over which Mouser's are laid. */
  readonly inherited: OpenCodeConfig;
  readonly pluginUrl: string;
}

const AGENTS: Readonly<Record<Mode, string>> = { run: "build", ask: "ask", plan: "plan", review: "mouser-review" };

// The cause of some errors is told only in the log.
const ERROR_LOG = { OPENCODE_PRINT_LOGS: "1", OPENCODE_LOG_LEVEL: "ERROR" };

// A leading dash would be read as a flag, and without a title OpenCode spends a request on making one.
const titleOf = (task: string): string =>
  Array.from(printable(task.slice(0, 1000)).replace(/^[\s-]+/, ""))
    .slice(0, 60)
    .join("") || "Mouser";

export const argumentsOf = ({ mode, model, yolo, session, task }: Invocation): ReadonlyArray<string> => [
  ...["run", "--format=json", "--agent", AGENTS[mode], "--model", model],
  ...(yolo ? ["--dangerously-skip-permissions"] : []),
  ...(session ? ["--session", session] : []),
  ...["--title", titleOf(task)],
];

const configOf = (invocation: Invocation): OpenCodeConfig => {
  const { mode, policy, inherited, pluginUrl } = invocation;
  const prompt = mode === "review" ? REVIEW_SYSTEM_PROMPT : undefined;
  const agent = { [AGENTS[mode]]: { mode: "primary", prompt, permission: permissionFor(policy, mode) } };
  return [openCodeConfig(invocation), mode === "run" ? {} : { agent }].reduce(
    mergeConfig,
    withPlugin(inherited, pluginUrl),
  );
};

const settingsOf = ({ mode, policy, env }: Invocation): PluginSettings => {
  const keys = [...Object.keys(env).filter(isSecretVariable), "OPENCODE_CONFIG_CONTENT", "OPENCODE_AUTH_CONTENT"];
  const withheld = [...keys.filter((name) => !policy.passEnv.includes(name)), SETTINGS_VARIABLE];
  return {
    agent: AGENTS[mode],
    permission: permissionFor(policy, mode),
    mcp: allowsMcp(policy, mode),
    onlySystem: mode === "review" ? REVIEW_SYSTEM_PROMPT : undefined,
    prune: policy.context.prune,
    shellEnv: Object.fromEntries([
      ...withheld.map((name) => [name, null]),
      ...Object.keys({ ...QUICK_INSTALL, ...ERROR_LOG }).map((name) => [name, env[name] ?? null]),
    ]),
    heartbeatMs: Math.min(policy.loop.idleTimeoutSec * 250, 10_000),
  };
};

export const variablesOf = (invocation: Invocation): Variables => ({
  ...QUICK_INSTALL,
  ...invocation.env,
  ...ERROR_LOG,
  ...(invocation.mode === "review" && { OPENCODE_DISABLE_PROJECT_CONFIG: "1" }),
  OPENCODE_CONFIG_CONTENT: JSON.stringify(configOf(invocation)),
  [SETTINGS_VARIABLE]: JSON.stringify(settingsOf(invocation)),
});
