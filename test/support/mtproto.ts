import { onTestFinished } from "@effect/vitest";
import { Api } from "teleproto";
import { callbackButton } from "../../layers/telegram/scripted.ts";
import { listenMtproto } from "./mtprotoWire.ts";

export const BOT_ID = 700;
export const STRANGER_ID = 800;
const GROUP_ID = 900;
const DATE = 1_700_000_000;

const user = (id, username, rest = {}) => new Api.User({ id, accessHash: id, username, firstName: username, ...rest });
const ME = user(100, "tester", { self: true });
const USERS = [user(BOT_ID, "tea_bot", { bot: true }), user(STRANGER_ID, "Lab")];
const GROUP = new Api.Channel({
  id: GROUP_ID,
  accessHash: 9,
  title: "Lab",
  megagroup: true,
  photo: new Api.ChatPhotoEmpty(),
  date: DATE,
});
const GROUP_PEER = new Api.PeerChannel({ channelId: GROUP_ID });
const notifySettings = new Api.PeerNotifySettings({});

export const rpcError = (errorCode, errorMessage) => new Api.RpcError({ errorCode, errorMessage });

const inlineButton = ({ text, callbackData, url, sensitive }) =>
  new Api.KeyboardInlineButton({
    text,
    type: url
      ? new Api.InlineButtonTypeUrl({ url })
      : new Api.InlineButtonTypeCallback({ data: Buffer.from(callbackData, "base64"), requiresPassword: sensitive }),
  });

const markupOf = ({ buttons, keyboard }) => {
  if (buttons) {
    return new Api.ReplyInlineMarkup({
      rows: [new Api.KeyboardInlineButtonRow({ buttons: buttons.map(inlineButton) })],
    });
  }
  const keys = keyboard?.map(({ text }) => new Api.KeyboardButton({ text, type: new Api.ButtonTypeDefault() }));
  return keys && new Api.ReplyKeyboardMarkup({ rows: [new Api.KeyboardButtonRow({ buttons: keys })] });
};

/**
 * A small Telegram on loopback, with the bot `tea_bot` and the supergroup "Lab". It numbers and keeps its
 * updates as the real one does. `script(action, bot)` plays the bot, and `intercept` may answer a request first.
 */
export const startTelegram = async (
  script = (_action, _bot) => {},
  { intercept = (_request, _answer) => false } = {},
) => {
  const requests = [];
  const messages = new Map();
  const acknowledged = new Map();
  const logs = { account: [], group: [] };
  const ptsOf = (log) => log.length + 1;
  let lastId = 0;
  let held;

  const container = (...updates) => new Api.Updates({ updates, users: [], chats: [], date: DATE, seq: 0 });
  const push = (updates) => (held ? held.push(updates) : wire.push(updates));
  const record = (log, Update, fields) => {
    log.push(new Update({ ...fields, pts: ptsOf(log) + 1, ptsCount: 1 }));
    return log.at(-1);
  };

  const botIn = (inGroup, answer) => {
    const log = inGroup ? logs.group : logs.account;
    const put = (Update, id, text, { from = BOT_ID, wire: fields, ...parts } = {}) => {
      const fromId = new Api.PeerUser({ userId: from });
      const where = inGroup ? { peerId: GROUP_PEER, fromId } : { peerId: fromId };
      messages.set(
        id,
        new Api.Message({ id, ...where, date: DATE, message: text, replyMarkup: markupOf(parts), ...fields }),
      );
      return record(log, Update, { message: messages.get(id) });
    };
    const act = (action) =>
      push(new Api.UpdateShort({ update: new Api.UpdateUserTyping({ userId: BOT_ID, action }), date: DATE }));
    return {
      say: (text, parts = undefined) => {
        const update = put(inGroup ? Api.UpdateNewChannelMessage : Api.UpdateNewMessage, ++lastId, text, parts);
        const short = { id: lastId, userId: BOT_ID, message: text, pts: update.pts, ptsCount: 1, date: DATE };
        push(inGroup || parts ? container(update) : new Api.UpdateShortMessage(short));
        return lastId;
      },
      edit: (id, text, parts = undefined) =>
        push(container(put(inGroup ? Api.UpdateEditChannelMessage : Api.UpdateEditMessage, id, text, parts))),
      remove: (id) => {
        messages.delete(id);
        push(container(record(log, Api.UpdateDeleteMessages, { messages: [id] })));
      },
      typing: () => act(new Api.SendMessageTypingAction()),
      act,
      toast: (message) => answer(new Api.messages.BotCallbackAnswer({ message, cacheTime: 0 })),
      answer,
      /** Gives the updates that `run` causes, instead of pushing them. */
      withhold: (run) => {
        const updates = [];
        held = updates;
        run();
        held = undefined;
        return updates;
      },
    };
  };

  const state = () => new Api.updates.State({ pts: ptsOf(logs.account), qts: 0, date: DATE, seq: 0, unreadCount: 0 });
  const since = (log, pts) => {
    const missed = log.slice(pts - 1);
    const isNew = (update) => update.className.startsWith("UpdateNew");
    return {
      newMessages: missed.filter(isNew).map((update) => update.message),
      otherUpdates: missed.filter((update) => !isNew(update)),
      newEncryptedMessages: [],
      chats: [],
      users: [],
    };
  };

  const sendMessage = ({ peer, message: text, randomId }, answer) => {
    if (acknowledged.has(`${randomId}`)) return answer(acknowledged.get(`${randomId}`));
    const inGroup = peer instanceof Api.InputPeerChannel;
    const id = ++lastId;
    const peerId = inGroup ? GROUP_PEER : new Api.PeerUser({ userId: peer.userId });
    const message = new Api.Message({ id, out: true, peerId, date: DATE, message: text });
    const sent = inGroup
      ? container(
          new Api.UpdateMessageID({ id, randomId }),
          record(logs.group, Api.UpdateNewChannelMessage, { message }),
        )
      : new Api.UpdateShortSentMessage({ ...record(logs.account, Api.UpdateNewMessage, { message }), id, date: DATE });
    acknowledged.set(`${randomId}`, sent);
    // A quick bot's reply overtakes the acknowledgement.
    script({ _tag: "Sent", text }, botIn(inGroup, answer));
    answer(sent);
  };

  const results = {
    "help.GetConfig": () => new Api.Config({ testMode: false, dcOptions: [], dcTxtDomainName: "", meUrlPrefix: "" }),
    "users.GetUsers": () => [ME],
    "updates.GetState": state,
    "updates.GetDifference": ({ pts }) =>
      pts < ptsOf(logs.account)
        ? new Api.updates.Difference({ ...since(logs.account, pts), state: state() })
        : new Api.updates.DifferenceEmpty({ date: DATE, seq: 0 }),
    "updates.GetChannelDifference": ({ pts }) =>
      new Api.updates.ChannelDifference({ ...since(logs.group, pts), final: true, pts: ptsOf(logs.group) }),
    "contacts.ResolveUsername": ({ username }) => {
      const found = USERS.find((known) => known.username === username);
      const peer = new Api.PeerUser({ userId: found?.id });
      return found ? new Api.contacts.ResolvedPeer({ peer, users: [found] }) : rpcError(400, "USERNAME_NOT_OCCUPIED");
    },
    "messages.GetDialogs": () =>
      new Api.messages.Dialogs({ dialogs: [new Api.Dialog({ peer: GROUP_PEER, notifySettings })], chats: [GROUP] }),
    "messages.GetMessages": ({ id: [{ id }] }) =>
      new Api.messages.Messages({ messages: [messages.get(id) ?? new Api.MessageEmpty({ id })] }),
    "channels.GetFullChannel": () => {
      const fields = { about: "", chatPhoto: new Api.PhotoEmpty({}), notifySettings, pts: ptsOf(logs.group) };
      return new Api.messages.ChatFull({ fullChat: new Api.ChannelFull({ id: GROUP_ID, ...fields }) });
    },
  };

  const wire = await listenMtproto((request, answer) => {
    requests.push(request);
    if (intercept(request, answer)) return;
    if (request instanceof Api.messages.SendMessage) return sendMessage(request, answer);
    if (request instanceof Api.messages.GetBotCallbackAnswer) {
      const action = { _tag: "Pressed", messageId: request.msgId, data: request.data.toString() };
      return script(action, botIn(request.peer instanceof Api.InputPeerChannel, answer));
    }
    answer(results[request.className]?.(request) ?? rpcError(400, "METHOD_INVALID"));
  });
  onTestFinished(wire.close);

  const received = (name) => requests.filter((request) => request.className === name);
  return {
    ...wire,
    env: { TG_API_ID: "1", TG_API_HASH: "dummy", TG_SESSION: wire.session, MIRA_PEER: "tea_bot" },
    bot: botIn(false, () => {}),
    requests,
    sent: () => received("messages.SendMessage").map((request) => request.message),
    pressed: () => received("messages.GetBotCallbackAnswer").map((request) => request.data.toString()),
  };
};

export const teaMenu = (action, bot) => {
  if (action._tag === "Pressed") return bot.edit(action.messageId, `You chose ${action.data}`);
  if (action.text === "menu") return bot.say("Pick", { buttons: [callbackButton("🍵 Green", "green")] });
  if (action.text === "shop") return bot.say("Here it is", { buttons: [callbackButton("✅ Buy now", "x")] });
  if (action.text === "draw") return bot.say("Draw it?", { buttons: [callbackButton("✅ Confirm", "draw")] });
  return action.text === "hush" ? undefined : bot.say(`echo ${action.text}`);
};
