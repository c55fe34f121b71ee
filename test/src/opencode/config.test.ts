import { expect, test } from "@effect/vitest";
import * as Schema from "effect/Schema";
import { DEFAULT_POLICY, Policy } from "../../../services/Policy.ts";
import { openCodeConfig } from "../../../src/opencode/config.ts";
import { permissionFor } from "../../../src/opencode/permissions.ts";

const matches = (pattern, text) => new RegExp(`^${pattern.replaceAll(".", "\\.").replaceAll("*", ".*")}$`).test(text);

/** Decides as OpenCode does: by the last match. */
const decide = (policy, tool, text) => {
  const entry = permissionFor(Schema.decodeUnknownSync(Policy)(policy), "run")[tool];
  return typeof entry === "string" ? entry : Object.entries(entry).findLast(([pattern]) => matches(pattern, text))[1];
};

test("every list of three rules decides in OpenCode as its first match does", () => {
  const patterns = ["*", "git *", "git push*", "*--force"];
  const rules = patterns.flatMap((pattern) => ["allow", "ask", "deny"].map((action) => [pattern, action]));
  const lists = rules.flatMap((a) => rules.flatMap((b) => rules.map((c) => [a, b, c])));
  for (const bash of lists.map(Object.fromEntries)) {
    for (const command of ["ls", "git log", "git push --force"]) {
      const expected = Object.entries(bash).find(([pattern]) => matches(pattern, command))?.[1] ?? "allow";
      expect(decide({ permissions: { bash } }, "bash", command)).toBe(expected);
    }
  }
});

test.each([
  [{}, "node_modules/a.js", "deny"],
  [{}, "a/b/generated/c.js", "deny"],
  [{}, "regenerated/c.js", "allow"],
  [{ blockedPaths: ["./{a,b}/**/*.lock"] }, "b/x.lock", "deny"],
  [{ blockedPaths: [".env"] }, "app/.env", "deny"],
  [{ permissions: { write: { "src/**": "allow", "*": "deny" } } }, "src/a.js", "allow"],
  [{ permissions: { write: { "src/**": "allow", "*": "deny" } } }, "a.js", "deny"],
  [{ permissions: { edit: { "a/*": "allow", "b/*": "ask" }, write: { "a/*": "deny" } } }, "a/x", "deny"],
  [{ permissions: { deny: ["Edit(docs/**)"], edit: "allow" } }, "docs/a.md", "deny"],
])("under %j, changing %s is: %s", (policy, path, action) => {
  expect(decide(policy, "edit", path)).toBe(action);
});

test("only the bench profile pins the run's surroundings", () => {
  const options = { model: "openrouter/a/b", policy: DEFAULT_POLICY };
  const local = openCodeConfig({ ...options, profile: "local" });
  expect(local).toMatchObject({ agent: { build: { permission: { bash: "allow" } } }, tools: { task: false } });
  expect(local).not.toHaveProperty("small_model");
  expect(openCodeConfig({ ...options, profile: "bench" })).toMatchObject({
    ...local,
    small_model: "openrouter/a/b",
    share: "disabled",
    provider: { openrouter: { options: { setCacheKey: true, extraBody: { provider: { order: ["Fireworks"] } } } } },
  });
});

test.each([
  ["openai/m", ["anthropic", "openrouter", "fireworks-ai", "openai"]],
  ["fireworks-ai/m", ["anthropic", "openrouter"]],
])("cache keys for %s", (model, providers) => {
  expect(Object.keys(openCodeConfig({ profile: "local", model, policy: DEFAULT_POLICY }).provider)).toEqual(providers);
});
