import type { PriceCalculation } from "@pydantic/genai-prices";
import * as Effect from "effect/Effect";
import type { ModelFacts } from "../../services/Policy.ts";
import { NO_TOKENS } from "../../services/Tokens.ts";
import type { Route } from "../../src/model/route.ts";
import type { Draft } from "../../src/model/wire.ts";

export type FactsByModel = Readonly<Record<string, ModelFacts>>;

export const GUESSED_WINDOW = 128_000;
const GUESSED_OLLAMA_WINDOW = 32_768;

/** The policy's entry for a model, under its full name or its id. */
export const factsOf = (route: Route, facts: FactsByModel = {}): ModelFacts =>
  facts[route.name] ?? facts[`${route.provider}/${route.model}`] ?? facts[route.model] ?? {};

const isLocal = ({ provider, baseUrl }: Route): boolean =>
  provider === "ollama" || /^(?:localhost|127(?:\.\d+){3}|\[::1\]|0\.0\.0\.0)$/.test(new URL(baseUrl).hostname);

// The catalogue takes about 50 ms to load, so it waits until it is asked something that it may know.
const lookUp = (route: Route, usage: Draft["usage"]): Effect.Effect<PriceCalculation | undefined> =>
  isLocal(route)
    ? Effect.undefined
    : Effect.tryPromise(async () => {
        const { calcPrice, findProvider } = await import("@pydantic/genai-prices");
        const providerId = findProvider({ providerApiUrl: route.baseUrl })?.id ?? route.provider.replace(/-ai$/, "");
        const counts = {
          input_tokens: usage.input + usage.cacheRead + usage.cacheWrite,
          cache_read_tokens: usage.cacheRead,
          cache_write_tokens: usage.cacheWrite,
          output_tokens: usage.output,
        };
        return calcPrice(counts, route.model, { providerId }) ?? undefined;
      }).pipe(Effect.orElseSucceed(() => undefined));

/** In US dollars: by the policy's price, else as the provider reports, else by the catalogue, else 0. */
export const costOf = (
  route: Route,
  { price }: ModelFacts,
  { usage, cost }: Pick<Draft, "usage" | "cost">,
): Effect.Effect<number> => {
  if (price) {
    const cached =
      usage.cacheRead * (price.cacheRead ?? price.input) + usage.cacheWrite * (price.cacheWrite ?? price.input);
    return Effect.succeed((usage.input * price.input + usage.output * price.output + cached) / 1e6);
  }
  return cost === undefined
    ? Effect.map(lookUp(route, usage), (entry) => entry?.total_price ?? 0)
    : Effect.succeed(cost);
};

/** Whether the model's cost is known to be countable before any request, as a limit on cost needs. */
export const countsCost = (route: Route, facts?: FactsByModel): Effect.Effect<boolean> =>
  factsOf(route, facts).price || route.provider === "openrouter"
    ? Effect.succeed(true)
    : Effect.map(lookUp(route, NO_TOKENS), (entry) => entry !== undefined);

export const windowOf = (route: Route, { contextWindow }: ModelFacts): Effect.Effect<number> =>
  contextWindow
    ? Effect.succeed(contextWindow)
    : Effect.map(
        lookUp(route, NO_TOKENS),
        (entry) =>
          entry?.model.context_window ?? (route.provider === "ollama" ? GUESSED_OLLAMA_WINDOW : GUESSED_WINDOW),
      );
