import * as Effect from "effect/Effect";
import { Api } from "teleproto";
import type { TelegramError, Toast } from "../../services/Telegram.ts";
import type { Feed } from "../../src/bot/feed.ts";
import { notPressed, type RawChat } from "../../src/bot/guard.ts";
import { type Audience, botMessage } from "./actions.ts";
import type { Pushed } from "./follower.ts";
import type { Link } from "./link.ts";

export interface ChatAddress {
  readonly link: Link;
  readonly peer: Api.TypeInputPeer;
  readonly channel: Api.InputChannel | undefined;
  readonly audience: Audience;
  readonly feed: Feed;
  /** Takes the updates that come as the answer to a request. */
  readonly push: (pushed: Pushed) => void;
}

const UNKNOWN_ID = 0;

const sentId = (answer: Api.TypeUpdates): number => {
  if (answer instanceof Api.UpdateShortSentMessage) return answer.id;
  const updates = "updates" in answer ? answer.updates : [];
  return updates.find((update) => update instanceof Api.UpdateMessageID)?.id ?? UNKNOWN_ID;
};

const toastOf = ({ message, url, alert }: Api.messages.BotCallbackAnswer): Toast | undefined =>
  message || url ? { ...(message && { text: message }), ...(url && { url }), ...(alert && { alert }) } : undefined;

/** The bot never answered the callback, or the answer was lost with the connection. It may still reply. */
const isUnanswered = (error: TelegramError): boolean =>
  error.code === "BOT_RESPONSE_TIMEOUT" || error.reason === "Unreachable";

export const chatRequests = ({
  link,
  peer,
  channel,
  audience,
  feed,
  push,
}: ChatAddress): Pick<RawChat, "send" | "message" | "callback"> => ({
  // The raw request parses no Markdown. Its random id lets Telegram drop the repeat after a reconnection.
  send: (message) =>
    link.call(new Api.messages.SendMessage({ peer, message })).pipe(
      Effect.map((answer) => {
        push(answer);
        return sentId(answer);
      }),
      Effect.catchIf(
        (error) => error.code === "RANDOM_ID_DUPLICATE",
        () => Effect.succeed(UNKNOWN_ID),
      ),
    ),

  message: Effect.fnUntraced(function* (messageId) {
    const seen = feed.recall(messageId);
    if (seen) return seen;
    const id = [new Api.InputMessageID({ id: messageId })];
    const found = yield* link.call(
      channel ? new Api.channels.GetMessages({ channel, id }) : new Api.messages.GetMessages({ id }),
    );
    const [message] = "messages" in found ? found.messages : [];
    return message && botMessage(message, audience);
  }),

  callback: (msgId, data) =>
    link.callOnce(new Api.messages.GetBotCallbackAnswer({ peer, msgId, data: Buffer.from(data, "base64") })).pipe(
      Effect.map(toastOf),
      Effect.flatMap((toast) => (toast ? feed.publish({ _tag: "Toast", toast }) : Effect.void)),
      Effect.catchIf(isUnanswered, () => Effect.void),
      Effect.mapError((error) => (error.reason === "Rejected" ? notPressed(error.message) : error)),
    ),
});
