import * as Effect from "effect/Effect";
import { Api } from "teleproto";
import { TelegramError } from "../../services/Telegram.ts";
import { waitOutFloods } from "../../src/bot/flood.ts";
import type { Link } from "./link.ts";

export type Update = Api.TypeUpdate | Api.UpdateShortMessage | Api.UpdateShortChatMessage | Api.UpdateShortSentMessage;

/** A page of what happened after some `pts`. */
export interface Missed {
  readonly updates: ReadonlyArray<Update>;
  readonly pts: number;
  readonly final: boolean;
}

/** Telegram keeps one log of events for an account's private chats and small groups, and one for each channel. */
export interface EventLog {
  readonly startPts: number;
  readonly after: (pts: number) => Effect.Effect<Missed, TelegramError>;
}

const ptsOf = (update: Update): number => ("pts" in update ? (update.pts ?? 0) : 0);

const inOrder = (messages: ReadonlyArray<Api.TypeMessage>, others: ReadonlyArray<Update> = []): Array<Update> => [
  ...messages
    .toSorted((a, b) => a.id - b.id)
    .map((message) => new Api.UpdateNewMessage({ message, pts: 0, ptsCount: 0 })),
  ...others.toSorted((a, b) => ptsOf(a) - ptsOf(b)),
];

export const accountLog = Effect.fnUntraced(function* (link: Link): Effect.fn.Return<EventLog, TelegramError> {
  let state = yield* waitOutFloods(link.call(new Api.updates.GetState()));
  return {
    startPts: state.pts,
    after: Effect.fnUntraced(function* (pts) {
      const page = yield* link.call(new Api.updates.GetDifference({ pts, date: state.date, qts: state.qts }));
      if (page instanceof Api.updates.DifferenceEmpty) return { updates: [], pts, final: true };
      if (page instanceof Api.updates.DifferenceTooLong) {
        return yield* new TelegramError({ reason: "Rejected", message: "too many updates were missed to fetch them" });
      }
      const final = page instanceof Api.updates.Difference;
      state = final ? page.state : page.intermediateState;
      return { updates: inOrder(page.newMessages, page.otherUpdates), pts: state.pts, final };
    }),
  };
});

export const channelLog = Effect.fnUntraced(function* (
  link: Link,
  channel: Api.InputChannel,
): Effect.fn.Return<EventLog, TelegramError> {
  const { fullChat } = yield* waitOutFloods(link.call(new Api.channels.GetFullChannel({ channel })));
  const filter = new Api.ChannelMessagesFilterEmpty();
  return {
    startPts: "pts" in fullChat ? fullChat.pts : 1,
    after: Effect.fnUntraced(function* (pts) {
      const page = yield* link.call(new Api.updates.GetChannelDifference({ channel, filter, pts, limit: 100 }));
      if (page instanceof Api.updates.ChannelDifferenceEmpty) return { updates: [], pts: page.pts, final: true };
      if (page instanceof Api.updates.ChannelDifferenceTooLong) {
        return { updates: inOrder(page.messages), pts: ("pts" in page.dialog && page.dialog.pts) || pts, final: true };
      }
      return { updates: inOrder(page.newMessages, page.otherUpdates), pts: page.pts, final: page.final === true };
    }),
  };
});
