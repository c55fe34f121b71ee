import * as Effect from "effect/Effect";
import { EngineError } from "../../services/Engine.ts";
import { type OpenCodeConfig, parseConfig } from "./config.ts";

export type Variables = Readonly<Record<string, string | undefined>>;

/** Before it loads any plugin, OpenCode waits for a package of its own to install. Offline, that must fail quickly. */
export const QUICK_INSTALL: Variables = { npm_config_fetch_retries: "0", npm_config_fetch_timeout: "15000" };

const failed = (message: string): EngineError => new EngineError({ reason: "Failed", message });

export const pluginsOff = (cause: string): EngineError =>
  failed(`${cause} turns off plugins, and Mouser enforces the policy with one. Remove it.`);

/** The settings in the user's environment, to which Mouser adds its plugin. */
export const usersConfig = (env: Variables): Effect.Effect<OpenCodeConfig, EngineError> =>
  /^(?:1|true|yes|on|y)$/i.test(env.OPENCODE_PURE ?? "")
    ? Effect.fail(pluginsOff("OPENCODE_PURE"))
    : Effect.mapError(Effect.fromResult(parseConfig(env.OPENCODE_CONFIG_CONTENT ?? "")), (problem) =>
        failed(`OPENCODE_CONFIG_CONTENT ${problem}`),
      );

export const withPlugin = (config: OpenCodeConfig, url: string): OpenCodeConfig => ({
  ...config,
  plugin: [...(Array.isArray(config.plugin) ? config.plugin : []), url],
});
