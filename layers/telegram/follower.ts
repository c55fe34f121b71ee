import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Queue from "effect/Queue";
import type * as Scope from "effect/Scope";
import * as Semaphore from "effect/Semaphore";
import { Api } from "teleproto";
import type { TelegramError } from "../../services/Telegram.ts";
import { waitOutFloods } from "../../src/bot/flood.ts";
import { Sequence } from "../../src/bot/sequence.ts";
import type { EventLog, Update } from "./difference.ts";
import type { Link } from "./link.ts";

const TICK_MS = 250;
/** Telegram's advice: an update that is merely late comes within half a second. */
const GAP_MS = 500;
/** A lost update with none after it leaves no gap to notice. */
const POLL_MS = 10_000;

export const ACCOUNT = "account";

export type Pushed = Api.TypeUpdates | Api.TypeUpdate;

interface Followed {
  readonly log: EventLog;
  readonly sequence: Sequence<Update>;
  dueAt: number;
  generation: number;
}

const unpack = (pushed: Pushed): ReadonlyArray<Update | Api.UpdatesTooLong> => {
  if (pushed instanceof Api.Updates || pushed instanceof Api.UpdatesCombined) return pushed.updates;
  return [pushed instanceof Api.UpdateShort ? pushed.update : pushed];
};

/** The id of the channel that an update belongs to, or else `ACCOUNT`. */
export const logNameOf = (update: Update | Api.UpdatesTooLong): string => {
  if ("channelId" in update && update.channelId) return update.channelId.toString();
  const inChannel = update instanceof Api.UpdateNewChannelMessage || update instanceof Api.UpdateEditChannelMessage;
  const peer = inChannel ? update.message.peerId : undefined;
  return peer instanceof Api.PeerChannel ? peer.channelId.toString() : ACCOUNT;
};

export interface Follower {
  /** Starts to follow a log, and gives the effect that catches up with it. */
  readonly follow: (name: string, log: EventLog) => Effect.Effect<Effect.Effect<void, TelegramError>, TelegramError>;
}

/** Delivers every update of the followed logs once and in order, fetching whatever the server did not push. */
export const makeFollower = Effect.fnUntraced(function* (
  link: Link,
  inbox: Queue.Dequeue<Pushed>,
  deliver: (update: Update) => Effect.Effect<void>,
): Effect.fn.Return<Follower, never, Scope.Scope> {
  const logs = new Map<string, Followed>();
  // Pushed updates wait in the inbox during a fetch, and are then sorted out by their numbers.
  const alone = (yield* Semaphore.make(1)).withPermits(1);
  const deliverAll = (updates: ReadonlyArray<Update>): Effect.Effect<void> =>
    Effect.forEach(updates, deliver, { discard: true });

  const admit = (update: Update | Api.UpdatesTooLong, now: number): ReadonlyArray<Update> => {
    const followed = logs.get(logNameOf(update));
    if (!followed) return [];
    if (update instanceof Api.UpdatesTooLong || update instanceof Api.UpdateChannelTooLong) {
      followed.dueAt = now;
      return [];
    }
    if (!("ptsCount" in update)) return followed.sequence.acceptUnnumbered(update);
    const next = followed.sequence.accept({ pts: update.pts, count: update.ptsCount, value: update });
    if (followed.sequence.hasGap) followed.dueAt = Math.min(followed.dueAt, now + GAP_MS);
    return next;
  };

  const emptyInbox = Effect.gen(function* () {
    const now = yield* Clock.currentTimeMillis;
    yield* deliverAll((yield* Queue.clear(inbox)).flatMap(unpack).flatMap((update) => admit(update, now)));
  });

  const fetchMissed = Effect.fnUntraced(function* (followed: Followed) {
    const { log, sequence } = followed;
    yield* emptyInbox;
    followed.dueAt = (yield* Clock.currentTimeMillis) + POLL_MS;
    for (let final = false; !final; ) {
      const missed = yield* log.after(sequence.pts);
      yield* Effect.uninterruptible(
        Effect.suspend(() => deliverAll([...missed.updates, ...sequence.resume(missed.pts)])),
      );
      final = missed.final;
    }
    yield* deliverAll(sequence.flush());
    yield* emptyInbox;
  }, alone);

  const fetchWhatIsDue = Effect.gen(function* () {
    const generation = yield* link.generation;
    const now = yield* Clock.currentTimeMillis;
    for (const followed of logs.values()) {
      if (followed.dueAt > now && followed.generation === generation) continue;
      followed.generation = generation;
      yield* fetchMissed(followed);
    }
  });

  yield* Effect.forkScoped(Effect.forever(Effect.andThen(Queue.peek(inbox), alone(emptyInbox))));
  // A failure here is met again, and reported, by whoever next catches up.
  yield* fetchWhatIsDue.pipe(
    Effect.catch((error) => Effect.sleep((error.waitSeconds ?? 1) * 1000)),
    Effect.delay(TICK_MS),
    Effect.forever,
    Effect.forkScoped,
  );

  return {
    follow: Effect.fnUntraced(function* (name, log) {
      const followed = logs.get(name) ?? {
        log,
        sequence: new Sequence<Update>(log.startPts),
        dueAt: (yield* Clock.currentTimeMillis) + POLL_MS,
        generation: yield* link.generation,
      };
      logs.set(name, followed);
      return waitOutFloods(fetchMissed(followed));
    }),
  };
});
