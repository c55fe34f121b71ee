import { describe, expect, it, onTestFinished } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as ManagedRuntime from "effect/ManagedRuntime";
import { Api } from "teleproto";
import { readBotSettings } from "../../../layers/bot/settings.ts";
import { mtprotoTelegram } from "../../../layers/telegram/mtproto.ts";
import { callbackButton } from "../../../layers/telegram/scripted.ts";
import { ask, press } from "../../../src/bot/collect.ts";
import { rpcError, STRANGER_ID, startTelegram, teaMenu } from "../../support/mtproto.ts";
import { scratch } from "../../support/scratch.ts";

const QUICK = { settleMs: 150, firstReplyTimeoutMs: 10_000 };

const start = async (script, { env = {}, ...options } = {}) => {
  const server = await startTelegram(script, options);
  const settings = Effect.runSync(readBotSettings(scratch({}, { git: false }).root, { ...server.env, ...env }));
  const runtime = ManagedRuntime.make(mtprotoTelegram(settings));
  onTestFinished(() => runtime.dispose());
  const run = (effect) => runtime.runPromise(effect);
  return { server, run, send: (text, timing = QUICK) => run(ask("tea_bot", text, timing)) };
};

const texts = (reply) => reply.messages.map((message) => message.text);

describe("updates", () => {
  it("fetches one that was lost between two others", async () => {
    const { send } = await start((_action, bot) => {
      bot.say("one");
      bot.withhold(() => bot.say("two"));
      bot.say("three");
    });
    expect(texts(await send("go"))).toEqual(["one", "two", "three"]);
  });

  it("fetches a lost reply before calling it a timeout", async () => {
    const { send } = await start((_action, bot) => bot.withhold(() => bot.say("only")));
    expect(texts(await send("go", { settleMs: 50, firstReplyTimeoutMs: 100 }))).toEqual(["only"]);
  });

  it("applies edits in order and once, however they arrive", async () => {
    const { send, server } = await start((_action, bot) => {
      const id = bot.say("0");
      const edits = bot.withhold(() => ["1", "2", "3"].map((text) => bot.edit(id, text)));
      for (const index of [2, 0, 2, 1, 0]) server.push(edits[index]);
    });
    expect((await send("go")).messages).toMatchObject([{ text: "3", editCount: 3 }]);
  });

  it("loses nothing and sends nothing twice when the connection breaks", async () => {
    let heard = 0;
    const { send, server } = await start((_action, bot) => {
      server.hangUp();
      bot.edit(bot.say("draft"), `reply ${++heard}`);
    });
    expect((await send("go")).messages).toMatchObject([{ text: "reply 1", editCount: 1 }]);
    expect(heard).toBe(1);
  });

  it("ignores other people, and edits to older messages", async () => {
    let older;
    const { send } = await start(({ text }, bot) => {
      if (text === "first") older = bot.say("old");
      else bot.edit(older, "old, edited");
      bot.say("psst", { from: STRANGER_ID });
    });
    expect(texts(await send("first"))).toEqual(["old"]);
    expect(await send("second", { settleMs: 50, firstReplyTimeoutMs: 200 })).toMatchObject({ timedOut: true });
  });

  it("waits on while a draft is streamed", async () => {
    const { send } = await start((_action, bot) => {
      bot.say("Thinking");
      const text = new Api.TextWithEntities({ text: "The ans", entities: [] });
      bot.act(new Api.SendMessageTextDraftAction({ text }));
      setTimeout(() => bot.say("The answer"), 700);
    });
    expect(texts(await send("go"))).toEqual(["Thinking", "The answer"]);
  });

  it("captures albums, Mini App links and rich messages", async () => {
    const url = "https://t.me/tea_bot/shop?startapp=cart";
    const photo = { wire: { groupedId: 55, media: new Api.MessageMediaPhoto({}) } };
    const blocks = [new Api.PageBlockParagraph({ text: new Api.TextPlain({ text: "Rich" }) })];
    const { send } = await start((_action, bot) => {
      bot.say("", photo);
      bot.say("", photo);
      bot.say("Open", { buttons: [{ text: "Shop", url }] });
      bot.say("", { wire: { richMessage: new Api.RichMessage({ blocks }) } });
    });
    expect((await send("go")).messages).toMatchObject([
      { albumId: "55", media: { kind: "photo" } },
      { albumId: "55" },
      { buttons: [{ text: "Shop", url, startApp: "cart" }] },
      { text: "Rich" },
    ]);
  });
});

describe("presses", () => {
  const pressGreen = async (onPress, timing = QUICK) => {
    const started = await start((action, bot) =>
      action._tag === "Sent" ? teaMenu(action, bot) : onPress(bot, started.server),
    );
    const [{ id, buttons }] = (await started.send("menu")).messages;
    return { reply: await started.run(press("tea_bot", id, buttons[0], timing)), server: started.server };
  };

  it("keeps the reply of a bot that does not answer the callback", async () => {
    const { reply } = await pressGreen((bot) => {
      bot.answer(rpcError(400, "BOT_RESPONSE_TIMEOUT"));
      setTimeout(() => bot.say("Late"), 100);
    });
    expect(texts(reply)).toEqual(["Late"]);
  });

  it("never presses twice when the connection breaks", async () => {
    const { reply, server } = await pressGreen((bot, { hangUp }) => {
      hangUp();
      bot.say("Done");
    });
    expect(texts(reply)).toEqual(["Done"]);
    expect(server.pressed()).toEqual(["green"]);
  });

  it("judges a message from before the connection as the server has it", async () => {
    const { run, server } = await start(teaMenu);
    const locked = { ...callbackButton("Fine"), sensitive: true };
    const id = server.bot.say("Pick", { buttons: [callbackButton("Green"), locked] });
    await expect(run(press("tea_bot", id, locked, QUICK))).rejects.toThrow("password");
    expect(texts(await run(press("tea_bot", id, callbackButton("Green"), QUICK)))).toEqual(["You chose Green"]);
  });
});

describe("groups", () => {
  it.each(["Lab", "-100900"])("finds %s among the dialogs, and hears only the bot there", async (name) => {
    const script = (_action, bot) => {
      bot.say("chatter", { from: STRANGER_ID });
      bot.withhold(() => bot.say("lost"));
      bot.say("found");
    };
    const { run, server } = await start(script, { env: { TG_EXPERIMENT_CHAT: name } });
    expect(texts(await run(ask(name, "go", QUICK)))).toEqual(["lost", "found"]);
    expect(server.requests.find((request) => request.message === "go").peer.className).toBe("InputPeerChannel");
  });
});

describe("failures", () => {
  const refusing = (method, ...errors) => ({
    intercept: (request, answer) => {
      const error = request.className === method && errors.shift();
      if (error) answer(error);
      return Boolean(error);
    },
  });

  it("waits out a FLOOD_WAIT", async () => {
    const { send, server } = await start(teaMenu, refusing("messages.SendMessage", rpcError(420, "FLOOD_WAIT_1")));
    expect(texts(await send("hi"))).toEqual(["echo hi"]);
    expect(server.sent()).toEqual(["hi", "hi"]);
  });

  it.each([
    ["messages.SendMessage", 420, "FLOOD_WAIT_86400", "86400 seconds"],
    ["messages.SendMessage", 400, "YOU_BLOCKED_USER", "YOU_BLOCKED_USER"],
    ["contacts.ResolveUsername", 401, "SESSION_REVOKED", "mouser bot login"],
    ["contacts.ResolveUsername", 400, "USERNAME_NOT_OCCUPIED", '"tea_bot" is no username'],
    ["updates.GetDifference", 401, "AUTH_KEY_UNREGISTERED", "not logged in"],
  ])("names the cause when %s gets %i %s", async (method, status, code, cause) => {
    const { send } = await start(teaMenu, refusing(method, rpcError(status, code)));
    await expect(send("hi")).rejects.toThrow(cause);
  });

  it("refuses a session that was cut short, without connecting or showing it", async () => {
    const server = await startTelegram();
    const session = server.session.slice(0, -40);
    const { send } = await start(teaMenu, { env: { TG_SESSION: session } });
    const error = await send("hi").catch((thrown) => thrown);
    expect(error.message).toContain("not a whole session string");
    expect(JSON.stringify(error)).not.toContain(session.slice(30, 60));
    expect(server.requests).toEqual([]);
  });
});
