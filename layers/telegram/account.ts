import * as Effect from "effect/Effect";
import * as Queue from "effect/Queue";
import type * as Redacted from "effect/Redacted";
import type * as Scope from "effect/Scope";
import * as Semaphore from "effect/Semaphore";
import { Api, utils } from "teleproto";
import type { TelegramError } from "../../services/Telegram.ts";
import { type Feed, makeFeed } from "../../src/bot/feed.ts";
import { waitOutFloods } from "../../src/bot/flood.ts";
import type { RawChat, RawTelegram } from "../../src/bot/guard.ts";
import type { Credentials } from "../bot/settings.ts";
import { type Audience, actionOf } from "./actions.ts";
import { chatRequests } from "./chatRequests.ts";
import { accountLog, channelLog } from "./difference.ts";
import { ACCOUNT, makeFollower, type Pushed } from "./follower.ts";
import { openLink } from "./link.ts";
import { resolvePeer } from "./peers.ts";

const nameOf = (user: Api.TypeUser | undefined): string => {
  if (!(user instanceof Api.User)) return "an account without a name";
  return user.username ? `@${user.username}` : utils.getDisplayName(user) || `${user.id}`;
};

/** Logs in with a session, and follows the account's updates until the scope closes. */
export const connectAccount = Effect.fnUntraced(function* (
  credentials: Credentials,
  session: Redacted.Redacted,
  botName: string,
): Effect.fn.Return<RawTelegram, TelegramError, Scope.Scope> {
  const inbox = yield* Queue.unbounded<Pushed>();
  const push = (pushed: Pushed): void => void Queue.offerUnsafe(inbox, pushed);
  const link = yield* openLink(credentials, session, push);
  const log = yield* accountLog(link);
  const chats = new Map<string, { readonly audience: Audience; readonly feed: Feed; readonly chat: RawChat }>();
  const follower = yield* makeFollower(link, inbox, (update) =>
    Effect.forEach(
      chats.values(),
      ({ audience, feed }) => {
        const action = actionOf(update, audience);
        return action ? feed.publish(action) : Effect.void;
      },
      { discard: true },
    ),
  );
  yield* follower.follow(ACCOUNT, log);
  const opening = yield* Semaphore.make(1);

  const open = Effect.fnUntraced(function* (name: string) {
    const known = chats.get(name);
    if (known) return known.chat;
    const entity = yield* resolvePeer(link, name, name === botName ? "bot" : "chat");
    const bot = name === botName ? entity : yield* resolvePeer(link, botName, "bot");
    const peer = utils.getInputPeer(entity);
    const channel = peer instanceof Api.InputPeerChannel ? new Api.InputChannel(peer) : undefined;
    const logName = channel ? `${channel.channelId}` : ACCOUNT;
    const audience = { chatId: utils.getPeerId(entity), botId: utils.getPeerId(bot), logName };
    const feed = makeFeed();
    const catchUp = yield* follower.follow(logName, channel ? yield* channelLog(link, channel) : log);
    const chat = { catchUp, listen: feed.listen, ...chatRequests({ link, peer, channel, audience, feed, push }) };
    chats.set(name, { audience, feed, chat });
    return chat;
  });

  return {
    account: waitOutFloods(link.call(new Api.users.GetUsers({ id: [new Api.InputUserSelf()] }))).pipe(
      Effect.map(([user]) => nameOf(user)),
    ),
    open: (name) => opening.withPermit(open(name)),
  };
});
