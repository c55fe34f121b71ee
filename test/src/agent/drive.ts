import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Result from "effect/Result";
import * as Stream from "effect/Stream";
import { layerApprover } from "../../../layers/approver/fixed.ts";
import { layerNativeEngine } from "../../../layers/engine/native.ts";
import { layerScriptedMcp } from "../../../layers/mcp/scripted.ts";
import { layerScriptedModel } from "../../../layers/model/scripted.ts";
import { layerMemorySessions } from "../../../layers/sessions/memory.ts";
import { layerScriptedWeb } from "../../../layers/web/scripted.ts";
import { layerLocalWorkspace } from "../../../layers/workspace/local.ts";
import { Engine } from "../../../services/Engine.ts";
import { parsePolicy } from "../../../src/policy/parse.ts";

export const call = (name, input = {}) => ({ name, input });

/** One turn of the native engine on a scripted model. A step is a list of calls, or a reply as the model layer takes it. */
export const driveAgent = (
  workspace,
  steps,
  {
    mode = "run",
    policy = {},
    approver = "no",
    approve = false,
    pages = {},
    mcp = {},
    contextWindow = undefined,
    sessions = new Map(),
    resume = undefined,
  } = {},
) =>
  Effect.gen(function* () {
    const requests = [];
    const script = (request, n) => {
      requests.push(request);
      const step = typeof steps === "function" ? steps(request, n) : (steps[n - 1] ?? { text: "Finished." });
      return Array.isArray(step) ? { calls: step } : step;
    };
    const layer = Layer.provide(layerNativeEngine({ policy: Result.getOrThrow(parsePolicy(policy)), approve }), [
      workspace,
      layerScriptedModel(script, { contextWindow }),
      layerMemorySessions(sessions),
      layerApprover(approver),
      layerScriptedWeb(pages),
      layerScriptedMcp(mcp),
    ]);
    const events = yield* Engine.use((engine) => engine.open({ mode, task: "THE TASK", resume })).pipe(
      Effect.flatMap((conversation) =>
        Stream.runCollect(conversation.turn({ prompt: "THE TASK, with req_1", model: "m" })),
      ),
      Effect.scoped,
      Effect.provide(layer),
    );
    const results = requests
      .at(-1)
      .messages.filter(({ role }) => role === "tool")
      .map(({ text }) => text);
    return { events, requests, results };
  });

export const inFolder = (folder, env = {}) =>
  layerLocalWorkspace({ root: folder.root, env: { ...folder.env, ...env } });

/** The results of one step's calls in a real folder. */
export const resultsOf = (folder, calls, options = {}) =>
  Effect.map(driveAgent(inFolder(folder, options.env), [calls], options), ({ results }) => results);
