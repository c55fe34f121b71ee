import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Rec from "effect/Record";
import * as Schema from "effect/Schema";
import * as Stream from "effect/Stream";
import { layerOpenCode } from "../../../../layers/engine/opencode/layer.ts";
import { layerLocalWorkspace } from "../../../../layers/workspace/local.ts";
import { Engine } from "../../../../services/Engine.ts";
import { Policy } from "../../../../services/Policy.ts";

/** The engine on a local workspace, with `env` and nothing of this process's environment. */
export const engineIn = (root, { env, policy = {}, ...options }) =>
  Layer.provide(
    layerOpenCode({ profile: "local", env, policy: Schema.decodeUnknownSync(Policy)(policy), ...options }),
    layerLocalWorkspace({ root, env: { ...Rec.map(process.env, () => undefined), ...env } }),
  );

/** All of a turn's events, and its error if it fails. */
export const outcomeOf = (stream) =>
  Effect.gen(function* () {
    const events = [];
    const error = yield* Stream.runForEach(stream, (event) => Effect.sync(() => events.push(event))).pipe(
      Effect.match({ onFailure: (failure) => failure, onSuccess: () => undefined }),
    );
    const all = (tag) => events.filter(({ _tag }) => _tag === tag);
    const attempts = all("Attempt").map(({ attempt }) => attempt);
    return { events, error, all, attempts, texts: all("Text").map(({ text }) => text) };
  });

/** Opens a conversation and takes a turn for each prompt. `before` runs once the layer is built. */
export const converse = (layer, { prompts = ["Do it."], model = "mock/m", before = () => {}, ...open } = {}) =>
  Effect.gen(function* () {
    before();
    const conversation = yield* (yield* Engine).open({ mode: "run", task: "the task", ...open });
    return yield* Effect.forEach(prompts, (prompt) => outcomeOf(conversation.turn({ prompt, model })));
  }).pipe(Effect.scoped, Effect.provide(layer), Effect.runPromise);
