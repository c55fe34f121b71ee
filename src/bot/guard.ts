import * as Effect from "effect/Effect";
import { type CapturedMessage, type Chat, TelegramError, type TelegramService } from "../../services/Telegram.ts";
import { hazardOf } from "./hazards.ts";

export const STOP_FILE = "STOP_MIRA";

export interface Peers {
  /** The bot under test. Only its messages count. */
  readonly bot: string;
  /** A second chat that may be written to. */
  readonly experimentChat?: string | undefined;
}

export interface Safety extends Peers {
  readonly isStopped: Effect.Effect<boolean>;
}

/** A chat that does whatever it is told. Only `guard` may hold one. */
export interface RawChat extends Pick<Chat, "listen" | "catchUp" | "send"> {
  /** The latest version of one of the bot's messages. */
  readonly message: (id: number) => Effect.Effect<CapturedMessage | undefined, TelegramError>;
  readonly callback: (messageId: number, data: string) => Effect.Effect<void, TelegramError>;
}

export interface RawTelegram extends Pick<TelegramService, "account"> {
  readonly open: (peer: string) => Effect.Effect<RawChat, TelegramError>;
}

export const allowlist = (peers: Peers): Array<string> =>
  peers.experimentChat === undefined ? [peers.bot] : [peers.bot, peers.experimentChat];

export const checkAllowed = (peers: Peers, peer: string): Effect.Effect<void, TelegramError> =>
  allowlist(peers).includes(peer)
    ? Effect.void
    : Effect.fail(
        new TelegramError({
          reason: "NotAllowed",
          message: `"${peer}" is not on the allowlist (${allowlist(peers).join(", ")}), which MIRA_PEER and TG_EXPERIMENT_CHAT set`,
        }),
      );

export const checkSwitch = (isStopped: Effect.Effect<boolean>): Effect.Effect<void, TelegramError> =>
  Effect.flatMap(isStopped, (stopped) =>
    stopped
      ? Effect.fail(new TelegramError({ reason: "Stopped", message: `${STOP_FILE} exists; remove it to send again` }))
      : Effect.void,
  );

export const notPressed = (message: string): TelegramError => new TelegramError({ reason: "NotPressed", message });

/** Makes the service from a transport. Every layer goes through here, so no caller can skip a rule. */
export const guard = (raw: RawTelegram, safety: Safety): TelegramService => {
  const unlessStopped = checkSwitch(safety.isStopped);

  const guardChat = (chat: RawChat): Chat => ({
    listen: chat.listen,
    catchUp: chat.catchUp,
    send: (text) => Effect.andThen(unlessStopped, () => chat.send(text)),
    press: Effect.fnUntraced(function* (messageId, wanted) {
      // The message is judged as it stands in the chat, never as the caller describes it.
      const message = yield* chat.message(messageId);
      const buttons =
        "key" in wanted
          ? message?.keyboard?.filter((key) => key.text === wanted.key)
          : message?.buttons.filter((button) => button.callbackData === wanted.callbackData);
      if (!message || !buttons?.length) return yield* notPressed(`message ${messageId} has no such button`);
      for (const button of buttons) {
        const hazard = hazardOf(message, button);
        if (hazard) return yield* notPressed(`"${button.text}" is never pressed: ${hazard}`);
      }
      yield* unlessStopped;
      yield* "key" in wanted ? Effect.asVoid(chat.send(wanted.key)) : chat.callback(messageId, wanted.callbackData);
    }),
  });

  return {
    account: raw.account,
    checkSwitch: unlessStopped,
    open: (peer) =>
      checkAllowed(safety, peer).pipe(
        Effect.andThen(() => raw.open(peer)),
        Effect.map(guardChat),
      ),
  };
};
