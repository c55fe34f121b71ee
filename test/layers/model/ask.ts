import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { layerModel } from "../../../layers/model/live.ts";
import { Model } from "../../../services/Model.ts";
import { modelServer } from "../../support/modelServer.ts";

export const KEY = "sk-test-0123456789abcdef";
export const TASK = { role: "user", text: "Fix it." };
export const TOOLS = [{ name: "bash", description: "Runs a command.", parameters: { type: "object" } }];

/** The live layer, with every variable of the model's provider aimed at a scripted server. */
export const provider = async (answer, { model = "openai/m", env = {}, ...options } = {}) => {
  const server = await modelServer(typeof answer === "function" ? answer : () => answer);
  const prefix = model.split("/")[0].toUpperCase();
  const variables = { [`${prefix}_BASE_URL`]: server.url, [`${prefix}_API_KEY`]: KEY, ...env };
  const service = Effect.runSync(Effect.provide(Model, layerModel({ env: variables, ...options })));
  const stream = (messages = [TASK], more = {}) =>
    service.stream({ model, system: "Be brief.", messages, tools: TOOLS, ...more });
  const events = (...args) => Effect.runPromise(Stream.runCollect(stream(...args)));
  return {
    ...server,
    service,
    stream,
    events,
    reply: async (...args) => (await events(...args)).at(-1),
    error: () => Effect.runPromise(Effect.flip(Stream.runDrain(stream()))),
  };
};

export const resultsOf = ({ calls }) => calls.map(({ id }) => ({ role: "tool", callId: id, text: "done", ok: true }));
