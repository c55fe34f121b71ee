import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { layerMcpWith } from "../../../layers/mcp/live.ts";
import { layerLocalWorkspace } from "../../../layers/workspace/local.ts";
import { Mcp } from "../../../services/Mcp.ts";

/** Runs `use` while the servers are connected. Its `call` gives a tool's result or its error. */
export const withServers = (root, servers, use, { passEnv = [], ...options } = {}) =>
  Effect.gen(function* () {
    const connected = yield* (yield* Mcp).connect(servers, { passEnv });
    const tools = connected.connections.flatMap((connection) => connection.tools);
    const call = (name, input = {}) =>
      Effect.runPromise(Effect.catch(tools.find((tool) => tool.name === name).call(input), Effect.succeed));
    return yield* Effect.promise(async () => use({ ...connected, tools, call }));
  }).pipe(
    Effect.scoped,
    Effect.provide(Layer.provide(layerMcpWith(options), layerLocalWorkspace({ root, env: options.env }))),
    Effect.runPromise,
  );
