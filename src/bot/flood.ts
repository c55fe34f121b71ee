import * as Effect from "effect/Effect";
import type { TelegramError } from "../../services/Telegram.ts";
import { tellProgress } from "./progress.ts";

const PATIENCE_SECONDS = 15 * 60;

/** Starts afresh after each FLOOD_WAIT, and gives up when the waits would add up to more than 15 minutes. */
export const waitOutFloods = <A, R>(
  attempt: Effect.Effect<A, TelegramError, R>,
  patience: number = PATIENCE_SECONDS,
): Effect.Effect<A, TelegramError, R> =>
  Effect.catch(attempt, (error) => {
    const wait = Math.max(1, error.waitSeconds ?? 0);
    if (error.reason !== "FloodWait" || wait > patience) return Effect.fail(error);
    return tellProgress(`Telegram asks for a pause of ${wait}s`).pipe(
      Effect.andThen(Effect.sleep(wait * 1000)),
      Effect.andThen(() => waitOutFloods(attempt, patience - wait)),
    );
  });
