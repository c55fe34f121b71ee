import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Queue from "effect/Queue";
import { type ButtonRef, type Chat, type ChatUpdate, Telegram, type TelegramError } from "../../services/Telegram.ts";
import { advance, type Capture, deadlineOf, type Reply, replyOf, type Timing } from "./capture.ts";
import { waitOutFloods } from "./flood.ts";
import type { ProbeResult } from "./records.ts";

export type CollectOptions = { readonly [Key in keyof Timing]?: number | undefined };

const USUAL: Timing = { settleMs: 5000, firstReplyTimeoutMs: 60_000, typingGraceMs: 45_000, maxMs: 120_000 };
const SLOW: Timing = { settleMs: 5000, firstReplyTimeoutMs: 90_000, typingGraceMs: 90_000, maxMs: 240_000 };

export const timingOf = (options: CollectOptions, slow = false): Timing => {
  const defaults = slow ? SLOW : USUAL;
  const { settleMs = defaults.settleMs, firstReplyTimeoutMs = defaults.firstReplyTimeoutMs } = options;
  // The default ceiling gives way to a longer wait that was asked for.
  const { typingGraceMs = defaults.typingGraceMs, maxMs = Math.max(defaults.maxMs, firstReplyTimeoutMs + settleMs) } =
    options;
  return { settleMs, firstReplyTimeoutMs, typingGraceMs, maxMs };
};

const follow = Effect.fnUntraced(function* (
  chat: Chat,
  updates: Queue.Dequeue<ChatUpdate>,
  start: Capture,
  timing: Timing,
): Effect.fn.Return<Reply, TelegramError> {
  let capture = start;
  while (true) {
    const now = yield* Clock.currentTimeMillis;
    const left = deadlineOf(capture, timing) - now;
    // Silence is believed only after the server has confirmed it.
    yield* left > 0 ? Effect.asVoid(Effect.timeoutOption(Queue.peek(updates), left)) : chat.catchUp;
    capture = (yield* Queue.clear(updates)).reduce(advance, capture);
    if (deadlineOf(capture, timing) <= now) return replyOf(capture, now);
  }
});

type Exchange = (
  chat: Chat,
  followFrom: (start: Pick<Capture, "afterId" | "pressedId" | "needsMessage">) => Effect.Effect<Reply, TelegramError>,
) => Effect.Effect<Reply, TelegramError>;

const exchange = Effect.fnUntraced(function* (peer: string, sent: string, options: CollectOptions, act: Exchange) {
  const telegram = yield* Telegram;
  yield* telegram.checkSwitch;
  const chat = yield* telegram.open(peer);
  // Each attempt starts its own clock, so a FLOOD_WAIT is not the bot's latency.
  const attempt = Effect.gen(function* () {
    const updates = yield* chat.listen;
    const startedAt = yield* Clock.currentTimeMillis;
    return yield* act(chat, (start) =>
      follow(chat, updates, { ...start, startedAt, messages: new Map() }, timingOf(options)),
    );
  });
  return { peer, sent, ...(yield* waitOutFloods(Effect.scoped(attempt))) };
});

/** Sends a text and collects the bot's whole reply. */
export const ask = (
  peer: string,
  text: string,
  options: CollectOptions = {},
): Effect.Effect<ProbeResult, TelegramError, Telegram> =>
  exchange(peer, text, options, (chat, followFrom) =>
    Effect.flatMap(chat.send(text), (afterId) => followFrom({ afterId })),
  );

export interface PressOptions extends CollectOptions {
  /** Names the button in the result. */
  readonly label?: string;
  /** Keep waiting for a message after a toast. */
  readonly needsMessage?: boolean;
}

export const pressText = (label: string): string => `[press] ${label}`;

/** Presses a button and collects the bot's whole reply, which may be an edit of the pressed message. */
export const press = (
  peer: string,
  messageId: number,
  button: ButtonRef,
  { label, needsMessage, ...options }: PressOptions = {},
): Effect.Effect<ProbeResult, TelegramError, Telegram> =>
  exchange(
    peer,
    pressText(label ?? ("key" in button ? button.key : button.callbackData)),
    options,
    (chat, followFrom) =>
      // A bot may reply at once and never answer the callback, so only the press's failure can end the race.
      Effect.raceFirst(
        Effect.andThen(chat.press(messageId, button), Effect.never),
        followFrom({ afterId: messageId, pressedId: messageId, needsMessage }),
      ),
  );
