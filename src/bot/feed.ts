import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Queue from "effect/Queue";
import type * as Scope from "effect/Scope";
import type { BotAction, CapturedMessage, ChatUpdate } from "../../services/Telegram.ts";

const REMEMBERED_MESSAGES = 1000;

/** Hands a chat's updates to its listeners, and remembers the latest messages. */
export interface Feed {
  readonly publish: (action: BotAction) => Effect.Effect<void>;
  readonly listen: Effect.Effect<Queue.Dequeue<ChatUpdate>, never, Scope.Scope>;
  readonly recall: (id: number) => CapturedMessage | undefined;
}

export const makeFeed = (): Feed => {
  const listeners = new Set<Queue.Queue<ChatUpdate>>();
  const messages = new Map<number, CapturedMessage>();
  const remember = (action: BotAction): void => {
    if (action._tag === "Deleted") for (const id of action.ids) messages.delete(id);
    if ("message" in action) messages.set(action.message.id, action.message);
    const [oldest] = messages.keys();
    if (oldest !== undefined && messages.size > REMEMBERED_MESSAGES) messages.delete(oldest);
  };
  return {
    publish: (action) =>
      Effect.map(Clock.currentTimeMillis, (at) => {
        remember(action);
        for (const listener of listeners) Queue.offerUnsafe(listener, { ...action, at });
      }),
    listen: Effect.acquireRelease(
      Effect.tap(Queue.unbounded<ChatUpdate>(), (queue) => Effect.sync(() => listeners.add(queue))),
      (queue) => Effect.sync(() => listeners.delete(queue)),
    ),
    recall: (id) => messages.get(id),
  };
};
