import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Stream from "effect/Stream";
import { Model, ModelError, type ModelService } from "../../services/Model.ts";
import { resolveRoute } from "../../src/model/route.ts";
import type { ModelEnvironment } from "../../src/model/settings.ts";
import { makeClient } from "./client.ts";
import { type Endpoint, exchange } from "./exchange.ts";
import { type FactsByModel, factsOf, GUESSED_WINDOW, windowOf } from "./facts.ts";

export interface ModelOptions extends ModelEnvironment {
  readonly modelFacts?: FactsByModel | undefined;
  /** How long a provider may send no event. Ten minutes by default. */
  readonly idleTimeoutMs?: number | undefined;
}

const makeModel = (options: ModelOptions): ModelService => {
  const endpoints = new Map<string, Endpoint>();
  const endpointOf = Effect.fnUntraced(function* (model: string): Effect.fn.Return<Endpoint, ModelError> {
    const known = endpoints.get(model);
    if (known) return known;
    const route = yield* Effect.mapError(
      resolveRoute(model, options),
      ({ message }) => new ModelError({ reason: "ModelRoute", message }),
    );
    const facts = factsOf(route, options.modelFacts);
    const endpoint = { route, facts, client: makeClient(route, facts.maxOutputTokens) };
    endpoints.set(model, endpoint);
    return endpoint;
  });
  return {
    stream: (request) =>
      Stream.unwrap(
        Effect.map(endpointOf(request.model), (endpoint) =>
          exchange(endpoint, request, options.idleTimeoutMs ?? 600_000),
        ),
      ),
    contextWindow: (model) =>
      endpointOf(model).pipe(
        Effect.flatMap(({ route, facts }) => windowOf(route, facts)),
        Effect.orElseSucceed(() => GUESSED_WINDOW),
      ),
  };
};

/** Real providers. Each request is routed by its model's name. */
export const layerModel = (options: ModelOptions): Layer.Layer<Model> => Layer.sync(Model, () => makeModel(options));
