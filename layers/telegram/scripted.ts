import * as Effect from "effect/Effect";
import * as Base64 from "effect/encoding/Base64";
import * as Layer from "effect/Layer";
import { type CapturedButton, type CapturedMessage, Telegram } from "../../services/Telegram.ts";
import { makeFeed } from "../../src/bot/feed.ts";
import { guard, type RawChat, type Safety } from "../../src/bot/guard.ts";
import { stopSwitch } from "../bot/settings.ts";

export type MessageParts = Partial<Omit<CapturedMessage, "id" | "text" | "editCount">>;

/** What the user did: sent a text, or pressed a callback button, whose `data` is decoded. */
export type UserAction =
  | { readonly _tag: "Sent"; readonly text: string }
  | { readonly _tag: "Pressed"; readonly messageId: number; readonly data: string };

export interface ScriptedBot {
  /** Gives the id of the new message. */
  readonly say: (text: string, parts?: MessageParts) => Effect.Effect<number>;
  readonly edit: (id: number, text: string, parts?: MessageParts) => Effect.Effect<void>;
  readonly remove: (id: number) => Effect.Effect<void>;
  readonly typing: Effect.Effect<void>;
  readonly toast: (text: string) => Effect.Effect<void>;
}

/** Runs for each thing that the user does. It may sleep. */
export type BotScript = (action: UserAction, bot: ScriptedBot) => Effect.Effect<unknown>;

export const callbackButton = (text: string, data: string = text): CapturedButton => ({
  text,
  callbackData: Base64.encode(data),
});

/** A Telegram in memory, whose bot follows a script. The safety rules hold as they do for the real one. */
export const scriptedTelegram = (script: BotScript, safety: Partial<Safety> = {}): Layer.Layer<Telegram> =>
  Layer.effect(
    Telegram,
    Effect.map(Effect.scope, (scope) => {
      let lastId = 0;
      const makeChat = (): RawChat => {
        const feed = makeFeed();
        const put = (_tag: "Posted" | "Edited", id: number, text: string, parts?: MessageParts): Effect.Effect<void> =>
          feed.publish({ _tag, message: { id, text, editCount: 0, buttons: [], links: [], ...parts } });
        const nextId = Effect.sync(() => ++lastId);
        const bot: ScriptedBot = {
          say: (text, parts) => Effect.tap(nextId, (id) => put("Posted", id, text, parts)),
          edit: (id, text, parts) => put("Edited", id, text, parts),
          remove: (id) => feed.publish({ _tag: "Deleted", ids: [id] }),
          typing: feed.publish({ _tag: "Typing" }),
          toast: (text) => feed.publish({ _tag: "Toast", toast: { text } }),
        };
        const play = (action: UserAction): Effect.Effect<void> =>
          Effect.asVoid(
            Effect.forkIn(
              Effect.suspend(() => script(action, bot)),
              scope,
              { startImmediately: true },
            ),
          );
        return {
          listen: feed.listen,
          catchUp: Effect.void,
          message: (id) => Effect.sync(() => feed.recall(id)),
          send: (text) => Effect.tap(nextId, () => play({ _tag: "Sent", text })),
          callback: (messageId, data) =>
            play({ _tag: "Pressed", messageId, data: Buffer.from(data, "base64").toString() }),
        };
      };
      const chats = new Map<string, RawChat>();
      const open = (peer: string): RawChat => {
        const chat = chats.get(peer) ?? makeChat();
        chats.set(peer, chat);
        return chat;
      };
      return guard(
        { account: Effect.succeed("a scripted account"), open: (peer) => Effect.sync(() => open(peer)) },
        { bot: "mira", isStopped: stopSwitch(process.cwd()), ...safety },
      );
    }),
  );
