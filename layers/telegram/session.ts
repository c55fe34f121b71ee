import * as Effect from "effect/Effect";
import * as Redacted from "effect/Redacted";
import { sessions } from "teleproto";
import { TelegramError } from "../../services/Telegram.ts";

const KEY_BYTES = 256;

/**
 * Opens a session string. A damaged one must be refused here: teleproto would start
 * a new, logged-out session with Telegram's own servers instead.
 */
export const openSession = (text: Redacted.Redacted): Effect.Effect<sessions.MemorySession, TelegramError> =>
  Effect.tryPromise({
    try: async () => {
      const saved = new sessions.StringSession(Redacted.value(text));
      await saved.load();
      const { dcId, serverAddress, port, authKey } = saved;
      if (!dcId || !serverAddress || !port || authKey?.getKey()?.length !== KEY_BYTES) throw new Error("damaged");
      const session = new sessions.MemorySession();
      // teleproto reads the port as a signed number.
      session.setDC(dcId, serverAddress, port & 0xffff);
      session.setAuthKey(authKey);
      return session;
    },
    catch: () =>
      new TelegramError({
        reason: "Unauthorized",
        message: 'TG_SESSION is not a whole session string; copy it again, or make one with "mouser bot login"',
      }),
  });
