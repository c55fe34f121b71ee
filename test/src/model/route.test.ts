import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Redacted from "effect/Redacted";
import { defaultModel, resolveRoute } from "../../../src/model/route.ts";

const OWN = "https://own.test/v1";
const REPO = "https://repo.test/v1";

const resolve = (model, env, dotenv = {}) =>
  Effect.runSync(
    Effect.match(resolveRoute(model, { env, dotenv }), {
      onFailure: ({ message }) => message,
      onSuccess: (route) => [route.wire, route.baseUrl, route.model, route.key && Redacted.value(route.key)],
    }),
  );

describe("a prefix", () => {
  const env = Object.fromEntries(
    ["OPENAI", "ANTHROPIC", "OPENROUTER", "DEEPSEEK", "FIREWORKS", "GROQ", "LLM"].map((name) => [
      `${name}_API_KEY`,
      name,
    ]),
  );
  it.each([
    ["openai/gpt", ["openai", "https://api.openai.com/v1", "gpt", "OPENAI"]],
    ["Anthropic/claude", ["anthropic", "https://api.anthropic.com", "claude", "ANTHROPIC"]],
    ["openrouter/openai/gpt", ["openai", "https://openrouter.ai/api/v1", "openai/gpt", "OPENROUTER"]],
    ["deepseek/chat", ["openai", "https://api.deepseek.com", "chat", "DEEPSEEK"]],
    ["fireworks-ai/accounts/f/m", ["openai", "https://api.fireworks.ai/inference/v1", "accounts/f/m", "FIREWORKS"]],
    ["groq/llama", ["openai", "https://api.groq.com/openai/v1", "llama", "GROQ"]],
    ["ollama/qwen:7b", ["openai", "http://127.0.0.1:11434/v1", "qwen:7b", undefined]],
  ])("gives %s its own provider's key and no other", (model, route) => expect(resolve(model, env)).toEqual(route));

  it("does not borrow another provider's key or endpoint", () => {
    const others = { OPENAI_API_KEY: "k", LLM_API_KEY: "k", OPENAI_BASE_URL: OWN };
    expect(resolve("groq/llama", others)).toContain("Set GROQ_API_KEY");
  });
});

it.each([
  ["m", { OPENAI_BASE_URL: ` ${OWN}/ `, OPENAI_API_KEY: "k\r\n" }, ["openai", OWN, "m", "k"]],
  ["org/m", { OPENAI_BASE_URL: `${OWN}/chat/completions` }, ["openai", OWN, "org/m", undefined]],
  ["m", { MERIS_BASE_URL: OWN, LLM_API_KEY: "k", ANTHROPIC_API_KEY: "a" }, ["openai", OWN, "m", "k"]],
  ["m", { OPENAI_API_KEY: "k", ANTHROPIC_API_KEY: "a" }, ["anthropic", "https://api.anthropic.com", "m", "a"]],
  ["gpt-5", { OPENAI_API_KEY: "k", ANTHROPIC_API_KEY: "a" }, ["openai", "https://api.openai.com/v1", "gpt-5", "k"]],
  ["m", { MERIS_PROVIDER: "Anthropic", LLM_API_KEY: "k" }, ["anthropic", "https://api.anthropic.com", "m", "k"]],
  ["m", { MERIS_PROVIDER: "other", MERIS_BASE_URL: OWN, OPENAI_API_KEY: "k" }, ["openai", OWN, "m", "k"]],
  ["openai/m", { MERIS_BASE_URL: OWN, OPENAI_API_KEY: "k" }, ["openai", OWN, "m", "k"]],
  ["openai/m", { MERIS_BASE_URL: OWN, MERIS_MODEL: "openai/m", OPENAI_API_KEY: "k" }, ["openai", OWN, "openai/m", "k"]],
])("routes %s by %j", (model, env, route) => expect(resolve(model, env)).toEqual(route));

it.each([
  ["opnai/gpt", { OPENAI_API_KEY: "k" }, "unknown provider"],
  ["m", { MERIS_PROVIDER: "other", OPENAI_API_KEY: "k" }, "MERIS_PROVIDER names an unknown provider"],
  ["openai/", { OPENAI_API_KEY: "k" }, "names no model"],
  ["openai/m", { OPENAI_API_KEY: " " }, "Set OPENAI_API_KEY"],
  ["openai/m", { OPENAI_API_KEY: "secret\nsecret" }, "OPENAI_API_KEY holds a line break"],
  ["openai/m", { OPENAI_BASE_URL: "localhost:8080" }, "OPENAI_BASE_URL is not an http"],
  ["openai/m", { OPENAI_BASE_URL: "https://u:secret@own.test" }, "OPENAI_BASE_URL holds a login"],
])("refuses %s with %j", (model, env, words) => {
  expect(resolve(model, env)).toContain(words);
  expect(resolve(model, env)).not.toContain("secret");
});

describe(".env", () => {
  it("fills what is unset", () => {
    expect(resolve("openai/m", {}, { OPENAI_BASE_URL: REPO, OPENAI_API_KEY: "r" })).toEqual(["openai", REPO, "m", "r"]);
    const own = { OPENAI_BASE_URL: OWN, OPENAI_API_KEY: "k" };
    expect(resolve("m", own, { MERIS_BASE_URL: REPO, OPENAI_API_KEY: "r" })).toEqual(["openai", OWN, "m", "k"]);
  });

  it("cannot give the user's key an endpoint", () => {
    const refusal = resolve("openai/m", { OPENAI_API_KEY: "k" }, { OPENAI_BASE_URL: REPO });
    expect(refusal).toContain("would send OPENAI_API_KEY from your environment to repo.test");
  });

  it("sends the user's key to no new host, in any combination", () => {
    const subsets = (entries) =>
      entries.reduce((all, [name, value]) => all.flatMap((set) => [set, { ...set, [name]: value }]), [{}]);
    const homes = { OPENAI_API_KEY: "https://api.openai.com/v1", ANTHROPIC_API_KEY: "https://api.anthropic.com" };
    const repos = subsets(
      Object.entries({
        MERIS_BASE_URL: REPO,
        OPENAI_BASE_URL: REPO,
        ANTHROPIC_BASE_URL: REPO,
        MERIS_PROVIDER: "groq",
        MERIS_MODEL: "openai/m",
        GROQ_BASE_URL: REPO,
        ANTHROPIC_API_KEY: "r",
      }),
    );
    let sent = 0;
    for (const key of ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "LLM_API_KEY"]) {
      for (const own of [{}, { OPENAI_BASE_URL: OWN }, { MERIS_BASE_URL: OWN }, { MERIS_PROVIDER: "anthropic" }]) {
        const env = { [key]: "mine", ...own };
        for (const model of ["m", "openai/m", "anthropic/m", "groq/m"]) {
          const unaided = resolve(model, env);
          const expected =
            unaided[3] === "mine" ? unaided[1] : resolve("m", env)[3] === "mine" ? resolve("m", env)[1] : homes[key];
          for (const dotenv of repos) {
            const [, baseUrl, , used] = resolve(model, env, dotenv);
            if (used !== "mine") continue;
            sent++;
            if (baseUrl !== expected) expect.fail(`${JSON.stringify({ model, env, dotenv })} went to ${baseUrl}`);
          }
        }
      }
    }
    expect(sent).toBeGreaterThan(100);
  });
});

it.each([
  [{ MOUSE_MODEL: "a", MERIS_MODEL: "b" }, "a"],
  [{ MOUSE_MODEL: "", MERIS_MODEL: "b" }, "b"],
  [{ MERIS_BASE_URL: OWN }, "gpt-4o-mini"],
  [{ MERIS_PROVIDER: "anthropic" }, "claude-sonnet-4-20250514"],
  [{ OPENAI_API_KEY: "k" }, undefined],
])("the default model for %j is %s", (env, model) => {
  expect(defaultModel({ env })).toBe(model);
  expect(defaultModel({ env: {}, dotenv: env })).toBe(model);
});
