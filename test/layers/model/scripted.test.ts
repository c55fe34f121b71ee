import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { layerScriptedModel } from "../../../layers/model/scripted.ts";
import { Model, ModelError } from "../../../services/Model.ts";

const ask = Model.use((model) => Stream.runCollect(model.stream({ model: "m", system: "s", messages: [], tools: [] })));
const busy = new ModelError({ reason: "Transient", message: "busy" });

it.effect("plays a list, and fails past its end", () =>
  Effect.gen(function* () {
    expect(yield* ask).toMatchObject([{ message: { calls: [{ name: "bash", arguments: '{"command":"ls"}' }] } }]);
    expect(yield* Effect.flip(ask)).toBe(busy);
    expect(yield* ask).toMatchObject([{ _tag: "TextDelta", text: "Done." }, { message: { text: "Done.", calls: [] } }]);
    expect((yield* Effect.flip(ask)).message).toContain("no reply for request 4");
  }).pipe(
    Effect.provide(
      layerScriptedModel([{ calls: [{ name: "bash", input: { command: "ls" } }] }, busy, { text: "Done." }]),
    ),
  ),
);

it.effect("asks a function", () =>
  Effect.gen(function* () {
    expect([(yield* ask)[0].text, (yield* ask)[0].text]).toEqual(["s1", "s2"]);
  }).pipe(Effect.provide(layerScriptedModel(({ system }, n) => Effect.succeed({ text: system + n })))),
);
