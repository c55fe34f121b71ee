import { Api, Rich, utils } from "teleproto";
import type { BotAction, CapturedMessage } from "../../services/Telegram.ts";
import { extractMessage } from "../../src/bot/extract.ts";
import type { Update } from "./difference.ts";
import { logNameOf } from "./follower.ts";

/** Ids are in Telegram's marked form, which tells users, groups and channels apart. */
export interface Audience {
  readonly chatId: string;
  readonly botId: string;
  readonly logName: string;
}

const groupId = (chatId: Api.long): string => utils.getPeerId(new Api.PeerChat({ chatId }));

/** A message as captured, if the bot wrote it in this chat. */
export const botMessage = (message: Api.TypeMessage, { chatId, botId }: Audience): CapturedMessage | undefined => {
  if (!(message instanceof Api.Message) || message.out) return undefined;
  if (utils.getPeerId(message.peerId) !== chatId || utils.getPeerId(message.fromId ?? message.peerId) !== botId) {
    return undefined;
  }
  const captured = extractMessage(message);
  return captured.text === "" && message.richMessage
    ? { ...captured, text: Rich.toPlainText(message.richMessage) }
    : captured;
};

const typing = (action: Api.TypeSendMessageAction): BotAction => ({
  _tag: action instanceof Api.SendMessageCancelAction ? "StoppedTyping" : "Typing",
});

/** What an update means for one chat, if anything. */
export const actionOf = (update: Update, audience: Audience): BotAction | undefined => {
  const ours = (chatId: string, senderId: string): boolean => chatId === audience.chatId && senderId === audience.botId;
  if (update instanceof Api.UpdateNewMessage || update instanceof Api.UpdateNewChannelMessage) {
    const message = botMessage(update.message, audience);
    return message && { _tag: "Posted", message };
  }
  if (update instanceof Api.UpdateEditMessage || update instanceof Api.UpdateEditChannelMessage) {
    const message = botMessage(update.message, audience);
    return message && { _tag: "Edited", message };
  }
  if (update instanceof Api.UpdateShortMessage || update instanceof Api.UpdateShortChatMessage) {
    const fromBot =
      update instanceof Api.UpdateShortMessage
        ? ours(`${update.userId}`, `${update.userId}`)
        : ours(groupId(update.chatId), `${update.fromId}`);
    return fromBot && !update.out ? { _tag: "Posted", message: extractMessage(update) } : undefined;
  }
  if (update instanceof Api.UpdateDeleteMessages || update instanceof Api.UpdateDeleteChannelMessages) {
    // A deletion names no chat, but the ids within one log are unique.
    return logNameOf(update) === audience.logName ? { _tag: "Deleted", ids: update.messages } : undefined;
  }
  if (update instanceof Api.UpdateUserTyping) {
    return ours(`${update.userId}`, `${update.userId}`) ? typing(update.action) : undefined;
  }
  if (update instanceof Api.UpdateChatUserTyping || update instanceof Api.UpdateChannelUserTyping) {
    const chatId =
      "chatId" in update
        ? groupId(update.chatId)
        : utils.getPeerId(new Api.PeerChannel({ channelId: update.channelId }));
    return ours(chatId, utils.getPeerId(update.fromId)) ? typing(update.action) : undefined;
  }
  return undefined;
};
