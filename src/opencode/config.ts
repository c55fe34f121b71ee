import * as Jsonc from "effect/encoding/Jsonc";
import * as Predicate from "effect/Predicate";
import * as Rec from "effect/Record";
import * as Result from "effect/Result";
import type { PermissionEntry, Policy } from "../../services/Policy.ts";
import { buildAgentPrompt } from "../prompts/agent.ts";
import { bashEntry, editEntry } from "./permissions.ts";

export type Profile = "local" | "bench";

/** The content of an `opencode.json`. */
export type OpenCodeConfig = Readonly<Record<string, unknown>>;

export interface ConfigOptions {
  readonly profile: Profile;
  /** `provider/model`. */
  readonly model?: string | undefined;
  readonly policy: Policy;
}

const agents = (policy: Policy): OpenCodeConfig => {
  const agent = (edit: PermissionEntry, bash: PermissionEntry): OpenCodeConfig => ({
    mode: "primary",
    permission: { edit, bash, webfetch: "deny", doom_loop: policy.permissions.doom_loop ?? "allow" },
  });
  return {
    ask: agent("deny", "deny"),
    plan: agent({ "*": "deny", ".mouse/plans/*.md": "allow" }, bashEntry(policy, "ask")),
    debug: agent(editEntry(policy, "ask"), bashEntry(policy)),
    build: { ...agent(editEntry(policy), bashEntry(policy)), prompt: buildAgentPrompt("build") },
  };
};

const cacheKeys = (serving: string | undefined): OpenCodeConfig => {
  const ids = ["anthropic", "openrouter", ...(serving === "fireworks-ai" ? [] : ["fireworks-ai", serving])];
  return Object.fromEntries(ids.flatMap((id) => (id ? [[id, { options: { setCacheKey: true } }]] : [])));
};

// One upstream provider keeps its prompt cache warm and makes runs comparable.
const PINNED_ROUTE = {
  openrouter: { options: { extraBody: { provider: { order: ["Fireworks"], allow_fallbacks: false } } } },
};

/** The settings that Mouser runs OpenCode with. */
export const openCodeConfig = ({ profile, model, policy }: ConfigOptions): OpenCodeConfig => {
  const serving = model?.includes("/") ? model.split("/")[0] : undefined;
  const local = {
    agent: agents(policy),
    tools: { webfetch: false, websearch: false, task: false, skill: false },
    compaction: { auto: true, prune: true, reserved: 10_000 },
    provider: cacheKeys(serving),
    // Otherwise a refused `ask` ends the turn with no answer.
    experimental: { continue_loop_on_deny: true },
  };
  if (profile === "local") return local;
  return mergeConfig(local, {
    $schema: "https://opencode.ai/config.json",
    autoupdate: false,
    share: "disabled",
    ...(model && { small_model: model }),
    ...(serving === "openrouter" && { provider: PINNED_ROUTE }),
  });
};

const mergeValue = (base: unknown, overlay: unknown): unknown => {
  if (!Predicate.isObject(base)) return overlay;
  if (overlay === "allow") return mergeConfig(base, { "*": "allow" });
  return Predicate.isObject(overlay) ? mergeConfig(base, overlay) : overlay;
};

/** A deep merge that minds OpenCode's last-match rule: our patterns go last, but for a catch-all `allow`. */
export const mergeConfig = (base: OpenCodeConfig, overlay: OpenCodeConfig): OpenCodeConfig => {
  const merged = Rec.map(overlay, (value, key) => mergeValue(base[key], value));
  if (!("*" in overlay)) return { ...base, ...merged };
  const kept = Rec.filter(base, (_, key) => !Object.hasOwn(overlay, key));
  return { ...(overlay["*"] === "allow" && { "*": "allow" }), ...kept, ...merged };
};

/** Reads settings as OpenCode does, with comments and trailing commas. The failure says what is wrong. */
export const parseConfig = (text: string): Result.Result<OpenCodeConfig, string> =>
  Jsonc.parse(text.trim() || "{}", { allowTrailingComma: true }).pipe(
    Result.mapError((error) => `is not valid JSON: ${error.message}`),
    Result.filterOrFail(Predicate.isObject, () => "does not hold a JSON object"),
  );
