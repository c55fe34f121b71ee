import { errors } from "teleproto";
import { TelegramError } from "../../services/Telegram.ts";

const LOGGED_OUT = 401;
const FLOOD = 420;

export const unreachable = (why: string): TelegramError =>
  new TelegramError({ reason: "Unreachable", message: `cannot reach Telegram: ${why}` });

export const toTelegramError = (cause: unknown): TelegramError => {
  if (!(cause instanceof errors.RPCError)) return unreachable(cause instanceof Error ? cause.message : String(cause));
  const code = cause.errorMessage;
  const status = Math.abs(cause.code ?? 0);
  if (status === FLOOD && "seconds" in cause && typeof cause.seconds === "number") {
    const message = `Telegram limits this account for another ${cause.seconds} seconds (${code})`;
    return new TelegramError({ reason: "FloodWait", message, code, waitSeconds: cause.seconds });
  }
  if (status === LOGGED_OUT || code === "AUTH_KEY_DUPLICATED") {
    const message = `TG_SESSION is not logged in (${code}); make a new one with "mouser bot login"`;
    return new TelegramError({ reason: "Unauthorized", message, code });
  }
  return status >= 500
    ? new TelegramError({ reason: "Unreachable", message: `Telegram has trouble of its own: ${code}`, code })
    : new TelegramError({ reason: "Rejected", message: `Telegram refused: ${code}`, code });
};
