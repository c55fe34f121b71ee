import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { costOf, countsCost, windowOf } from "../../../layers/model/facts.ts";
import { resolveRoute } from "../../../src/model/route.ts";

// These functions only read the catalogue; no request is made.
const routeOf = (model, more = {}) => {
  const env = { OPENAI_API_KEY: "k", ANTHROPIC_API_KEY: "k", OPENROUTER_API_KEY: "k", ...more };
  return Effect.runSync(resolveRoute(model, { env }));
};
const local = routeOf("openai/gpt-4o-mini", { OPENAI_BASE_URL: "http://localhost:8080/v1" });

it.effect("prices each kind of token from the catalogue", () =>
  Effect.gen(function* () {
    const usage = { input: 1000, output: 100, cacheRead: 10_000, cacheWrite: 2000 };
    const cost = yield* costOf(routeOf("anthropic/claude-sonnet-4-20250514"), {}, { usage });
    expect(cost).toBeCloseTo((1000 * 3 + 100 * 15 + 10_000 * 0.3 + 2000 * 3.75) / 1e6, 9);
    expect(yield* costOf(local, {}, { usage })).toBe(0);
  }),
);

it.effect("knows whose cost can be counted", () =>
  Effect.gen(function* () {
    const routes = [
      routeOf("openai/gpt-4o-mini"),
      routeOf("openrouter/new/model"),
      routeOf("openai/unheard-of"),
      local,
    ];
    expect(yield* Effect.forEach(routes, (route) => countsCost(route))).toEqual([true, true, false, false]);
    expect(yield* countsCost(local, { "gpt-4o-mini": { price: { input: 0, output: 0 } } })).toBe(true);
  }),
);

it.effect("takes the window from the policy, the catalogue or a guess", () =>
  Effect.gen(function* () {
    const claude = routeOf("anthropic/claude-sonnet-4-20250514");
    expect(yield* windowOf(claude, { contextWindow: 5 })).toBe(5);
    expect(yield* windowOf(claude, {})).toBe(200_000);
    expect(yield* windowOf(routeOf("openai/unheard-of"), {})).toBe(128_000);
    expect(yield* windowOf(routeOf("ollama/qwen"), {})).toBe(32_768);
  }),
);
