import { describe, expect, it, onTestFinished } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Rec from "effect/Record";
import { connect } from "../../../layers/bot/plain.ts";
import { readBotSettings, stopSwitch } from "../../../layers/bot/settings.ts";
import { mtprotoTelegram } from "../../../layers/telegram/mtproto.ts";
import { scriptedTelegram } from "../../../layers/telegram/scripted.ts";
import { Telegram } from "../../../services/Telegram.ts";
import { ask, press } from "../../../src/bot/collect.ts";
import { startTelegram, teaMenu } from "../../support/mtproto.ts";
import { scratch } from "../../support/scratch.ts";

const QUICK = { settleMs: 150, firstReplyTimeoutMs: 10_000 };

// Each test's script is written once, in plain calls.
const LAYERS = {
  scripted: async (script, folder) =>
    scriptedTelegram(
      (action, bot) =>
        Effect.sync(() =>
          script(
            action,
            Rec.map(
              bot,
              (method) =>
                (...args) =>
                  Effect.runSync(Effect.isEffect(method) ? method : method(...args)),
            ),
          ),
        ),
      { bot: "tea_bot", isStopped: stopSwitch(folder.root) },
    ),
  MTProto: async (script, folder) =>
    mtprotoTelegram(Effect.runSync(readBotSettings(folder.root, (await startTelegram(script)).env))),
};

describe.each(Object.keys(LAYERS))("the %s layer", (name) => {
  const start = async (script) => {
    const folder = scratch({}, { git: false });
    const actions = [];
    const layer = await LAYERS[name]((action, bot) => {
      actions.push(action.text ?? action.data);
      script(action, bot);
    }, folder);
    const client = await connect(layer);
    onTestFinished(client.disconnect);
    return { folder, actions, run: client.run };
  };

  it("sends text exactly as typed", async () => {
    const { run, actions } = await start(teaMenu);
    const text = " **bold** _a_ `b` [c](d)\n🍵 ";
    const reply = await run(ask("tea_bot", text, QUICK));
    expect(actions).toEqual([text]);
    expect(reply).toMatchObject({ sent: text, timedOut: false, messages: [{ text: `echo ${text}`, editCount: 0 }] });
  });

  it("keeps the last version of each message, and drops a deleted one", async () => {
    const { run } = await start((_action, bot) => {
      const placeholder = bot.say("…");
      const id = bot.say("one");
      bot.edit(id, "two");
      bot.edit(id, "three");
      bot.remove(placeholder);
    });
    expect((await run(ask("tea_bot", "go", QUICK))).messages).toMatchObject([{ text: "three", editCount: 2 }]);
  });

  it("presses a button, and captures the toast and the edit", async () => {
    const { run } = await start((action, bot) => {
      if (action._tag === "Pressed") bot.toast("Brewing");
      teaMenu(action, bot);
    });
    const [{ id, buttons }] = (await run(ask("tea_bot", "menu", QUICK))).messages;
    expect(await run(press("tea_bot", id, buttons[0], { ...QUICK, needsMessage: true }))).toMatchObject({
      toast: { text: "Brewing" },
      messages: [{ id, text: "You chose green", editCount: 1 }],
    });
  });

  it("presses a key of a reply keyboard by sending it, unless it is unsafe", async () => {
    const keyboard = [{ text: "Oolong" }, { text: "Pay" }];
    const { run, actions } = await start((_action, bot) => bot.say("Which?", { keyboard }));
    const [message] = (await run(ask("tea_bot", "keys", QUICK))).messages;
    expect(message).toMatchObject({ keyboard, buttons: [] });
    await run(press("tea_bot", message.id, { key: "Oolong" }, QUICK));
    await expect(run(press("tea_bot", message.id, { key: "Pay" }, QUICK))).rejects.toThrow("never pressed");
    expect(actions).toEqual(["keys", "Oolong"]);
  });

  it("refuses a button that buys, or that the message does not have", async () => {
    const { run, actions } = await start(teaMenu);
    const [{ id, buttons }] = (await run(ask("tea_bot", "shop", QUICK))).messages;
    await expect(run(press("tea_bot", id, buttons[0], { ...QUICK, label: "Fine" }))).rejects.toThrow('says "Buy"');
    await expect(run(press("tea_bot", id, { callbackData: "eXk=" }, QUICK))).rejects.toThrow("no such button");
    expect(actions).toEqual(["shop"]);
  });

  it("refuses a peer that is not on the allowlist", async () => {
    const { run, actions } = await start(teaMenu);
    await expect(run(ask("Lab", "hello", QUICK))).rejects.toMatchObject({ reason: "NotAllowed" });
    expect(actions).toEqual([]);
  });

  it("looks at the stop switch before each send and press on an open chat", async () => {
    const { run, actions, folder } = await start(teaMenu);
    const chat = await run(Telegram.use((telegram) => telegram.open("tea_bot")));
    const [{ id, buttons }] = (await run(ask("tea_bot", "menu", QUICK))).messages;
    folder.write({ STOP_MIRA: "" });
    await expect(run(chat.send("more"))).rejects.toMatchObject({ reason: "Stopped" });
    await expect(run(chat.press(id, buttons[0]))).rejects.toMatchObject({ reason: "Stopped" });
    expect(actions).toEqual(["menu"]);
  });
});
