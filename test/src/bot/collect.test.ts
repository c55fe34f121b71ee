import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as TestClock from "effect/testing/TestClock";
import { scriptedTelegram } from "../../../layers/telegram/scripted.ts";
import { Telegram, TelegramError } from "../../../services/Telegram.ts";
import { ask, press, timingOf } from "../../../src/bot/collect.ts";
import { teaMenu } from "../../support/mtproto.ts";

/** Plays `steps` (a number is a pause in ms) after the user's action, on the test clock. */
const playing = (steps) => (_action, bot) =>
  Effect.forEach(steps(bot), (step) => (typeof step === "number" ? Effect.sleep(step) : step));

const finish = Effect.fnUntraced(function* (effect) {
  const fiber = yield* Effect.forkChild(effect);
  yield* TestClock.adjust("1 hour");
  return yield* Fiber.join(fiber);
});

const replyTo = (steps, options = {}) =>
  finish(ask("mira", "hi", options)).pipe(Effect.provide(scriptedTelegram(playing(steps))));

// The user's message has the id 1, and the bot's first has 2.
describe("the wait", () => {
  it.effect.each([
    ["settles after the last message", (bot) => [900, bot.say("a"), 4000, bot.say("b")], 900, 9900, ["a", "b"]],
    ["leaves out what comes later", (bot) => [900, bot.say("a"), 5001, bot.say("b")], 900, 5900, ["a"]],
    ["settles after the last edit", (bot) => [10, bot.say("a"), 4000, bot.edit(2, "b")], 10, 9010, ["b"]],
    ["times out in silence", () => [], null, 60_000, []],
    ["is extended by typing", (bot) => [50_000, bot.typing, 40_000, bot.say("a")], 90_000, 95_000, ["a"]],
    ["is never shortened by typing", (bot) => [1000, bot.typing], null, 60_000, []],
    [
      "is extended by typing after a placeholder",
      (bot) => [10, bot.say("…"), 10, bot.typing, 30_000, bot.say("a")],
      10,
      35_020,
      ["…", "a"],
    ],
    [
      "goes on when the placeholder is deleted, which is then no reply",
      (bot) => [10, bot.say("…"), 10, bot.remove(2), 20_000, bot.say("a")],
      20_020,
      25_020,
      ["a"],
    ],
    ["times out if all is deleted", (bot) => [10, bot.say("…"), 10, bot.remove(2)], null, 60_000, []],
    ["is not moved by an older message", (bot) => [10, bot.edit(0, "old"), bot.remove(0)], null, 60_000, []],
    ["ends at the ceiling", (bot) => [Effect.forever(Effect.delay(bot.typing, 7000))], null, 120_000, []],
  ])("%s", ([, steps, firstReplyMs, totalMs, texts]) =>
    Effect.map(replyTo(steps), (reply) => {
      expect(reply).toMatchObject({ firstReplyMs, totalMs, timedOut: texts.length === 0 });
      expect(reply.messages.map((message) => message.text)).toEqual(texts);
      expect(reply.ts).toBe(new Date(totalMs).toISOString());
    }),
  );

  it("is longer for a slow probe, and honours a timeout above the ceiling", () => {
    expect(timingOf({}, true)).toEqual({
      settleMs: 5000,
      firstReplyTimeoutMs: 90_000,
      typingGraceMs: 90_000,
      maxMs: 240_000,
    });
    expect(timingOf({ firstReplyTimeoutMs: 300_000 }).maxMs).toBe(305_000);
    expect(timingOf({ firstReplyTimeoutMs: 300_000, maxMs: 10 }).maxMs).toBe(10);
  });
});

describe("a toast", () => {
  const pressWith = (options) =>
    Effect.gen(function* () {
      const [{ id, buttons }] = (yield* finish(ask("mira", "menu"))).messages;
      return yield* finish(press("mira", id, buttons[0], options));
    }).pipe(
      Effect.provide(
        scriptedTelegram((action, bot) =>
          action._tag === "Sent"
            ? teaMenu(action, bot)
            : playing(() => [200, bot.toast("Brewing"), 30_000, bot.say("Ready")])(action, bot),
        ),
      ),
    );

  it.effect("is a reply", () =>
    Effect.map(pressWith({}), (reply) =>
      expect(reply).toMatchObject({ toast: { text: "Brewing" }, messages: [], timedOut: false, totalMs: 5200 }),
    ),
  );

  it.effect("does not end the wait for a message that is needed", () =>
    Effect.map(pressWith({ needsMessage: true }), (reply) =>
      expect(reply).toMatchObject({ messages: [{ text: "Ready" }], firstReplyMs: 30_200 }),
    ),
  );
});

describe("a troubled connection", () => {
  const troubled = (change) =>
    finish(ask("mira", "hi")).pipe(
      Effect.updateService(Telegram, (telegram) => ({
        ...telegram,
        open: (peer) => Effect.map(telegram.open(peer), (chat) => ({ ...chat, ...change(chat) })),
      })),
      Effect.provide(scriptedTelegram(playing((bot) => [700, bot.say("a")]))),
    );
  const flood = new TelegramError({ reason: "FloodWait", message: "flood", waitSeconds: 100 });

  it.effect("does not count a FLOOD_WAIT as the bot's latency", () =>
    Effect.gen(function* () {
      let floods = 2;
      const reply = yield* troubled((chat) => ({
        send: (text) => (floods-- > 0 ? Effect.fail(flood) : chat.send(text)),
      }));
      expect(reply).toMatchObject({ firstReplyMs: 700, totalMs: 5700, ts: new Date(205_700).toISOString() });
    }),
  );

  it.effect("gives up on floods that never end", () =>
    Effect.map(Effect.flip(troubled(() => ({ send: () => Effect.fail(flood) }))), (error) => expect(error).toBe(flood)),
  );

  it.effect("is an error, and not a short reply", () =>
    Effect.gen(function* () {
      const lost = new TelegramError({ reason: "Unreachable", message: "lost" });
      expect(yield* Effect.flip(troubled(() => ({ catchUp: Effect.fail(lost) })))).toBe(lost);
    }),
  );
});
