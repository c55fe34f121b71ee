import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as TestClock from "effect/testing/TestClock";
import { callbackButton, scriptedTelegram } from "../../../layers/telegram/scripted.ts";
import { parseCatalog } from "../../../src/bot/catalog.ts";
import { runProbes } from "../../../src/bot/run.ts";
import { teaMenu } from "../../support/mtproto.ts";

const play = Effect.fnUntraced(function* (entries, options = {}, script = teaMenu) {
  const probes = yield* parseCatalog("probes.json", JSON.stringify(entries));
  const actions = [];
  const layer = scriptedTelegram((action, bot) => {
    actions.push(action.text ?? `<${action.data}>`);
    return script(action, bot) ?? Effect.void;
  });
  const fiber = yield* Effect.forkChild(Effect.provide(runProbes(probes, { peer: "mira", ...options }), layer));
  yield* TestClock.adjust("1 hour");
  return { ...(yield* Fiber.join(fiber)), actions };
});

const grades = (records) => records.map((record) => [record.probeId, record.assert?.ok]);

it.effect("pauses between probes, and not before the first", () =>
  Effect.map(play(["a", "b"].map((id) => ({ id, send: id }))), ({ records }) =>
    expect(records.map((record) => Date.parse(record.ts))).toEqual([5000, 25_000]),
  ),
);

it.effect("grades each turn of a conversation", () =>
  Effect.gen(function* () {
    const steps = [{ send: "menu" }, { expect: { minButtons: 1 } }, { send: "aside" }, { press: "GREEN" }];
    const { records, actions } = yield* play([{ id: "p", steps, expect: { textMatches: "chose" } }], { confirm: true });
    expect(actions).toEqual(["menu", "aside", "<green>"]);
    expect(grades(records)).toEqual([
      ["p", true],
      ["p#2", undefined],
      ["p#3", true],
    ]);
  }),
);

it.effect("ends a conversation at a failure, and goes on to the next probe", () =>
  Effect.gen(function* () {
    const failing = { id: "p", send: "hi", expect: { minLinks: 1 }, steps: [{ send: "never" }] };
    expect((yield* play([failing, { id: "q", send: "next" }])).actions).toEqual(["hi", "next"]);
  }),
);

it.effect.each([
  ["menu", "Black", 'no button "Black"; the bot offers "🍵 Green"'],
  ["shop", "Buy now", "never pressed"],
])("fails a step that cannot press: %s", ([send, label, why]) =>
  Effect.gen(function* () {
    const { records, actions } = yield* play([{ id: "p", send, steps: [{ press: label }] }], { confirm: true });
    expect(actions).toEqual([send]);
    expect(records[1].assert).toEqual({
      ok: false,
      checks: [{ name: "press", ok: false, detail: expect.stringContaining(why) }],
    });
  }),
);

it.effect("does not guess between two labels", () =>
  Effect.gen(function* () {
    const buttons = [callbackButton("🔼 Volume"), callbackButton("🔽 Volume")];
    const probes = ["Volume", "🔽 Volume"].map((label) => ({ id: label, send: "x", steps: [{ press: label }] }));
    const { records, actions } = yield* play(probes, { confirm: true }, (_action, bot) => bot.say("Set", { buttons }));
    expect(records[1].notPressed).toContain("could be any of");
    expect(actions).toEqual(["x", "x", "<🔽 Volume>"]);
  }),
);

it.effect.each([
  [true, true, ["draw", "<draw>"]],
  [true, false, ["draw"]],
  [false, true, ["draw"]],
])("confirms only if both the probe and the run ask: %j", ([inProbe, inRun, expected]) =>
  Effect.map(play([{ id: "p", send: "draw", confirm: inProbe }], { confirm: inRun }), ({ actions }) =>
    expect(actions).toEqual(expected),
  ),
);

it.effect("goes on after a press that gets no answer", () =>
  Effect.gen(function* () {
    const probes = [
      { id: "p", send: "draw", confirm: true },
      { id: "q", send: "hi" },
    ];
    const { records } = yield* play(probes, { confirm: true }, (action, bot) => action.text && teaMenu(action, bot));
    expect(records.map((record) => [record.probeId, record.timedOut])).toEqual([
      ["p", false],
      ["p-confirmed", true],
      ["q", false],
    ]);
  }),
);
