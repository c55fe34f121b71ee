import * as Effect from "effect/Effect";
import type { BotSettings } from "../../layers/bot/settings.ts";
import { mtprotoTelegram } from "../../layers/telegram/mtproto.ts";
import { BotProgress } from "../../services/BotProgress.ts";
import type { Telegram } from "../../services/Telegram.ts";
import type { UsageError } from "../../services/UsageError.ts";
import { oneLine } from "../../src/text/clip.ts";
import { printable } from "../../src/text/printable.ts";
import { painter } from "../output.ts";

const CLEAR_LINE = "\r\x1b[K";

export interface StatusLine {
  readonly show: (status: string) => Effect.Effect<void>;
  readonly clear: Effect.Effect<void>;
}

/** One line of progress on standard error, if that is a terminal. */
export const statusLine = (quiet: boolean): StatusLine => {
  const { stderr } = process;
  const write = (text: string): Effect.Effect<void> =>
    Effect.sync(() => void (quiet || !stderr.isTTY || stderr.write(CLEAR_LINE + text)));
  return {
    show: (status) => write(painter(stderr)("dim", printable(oneLine(status, (stderr.columns || 80) - 1)))),
    clear: write(""),
  };
};

/** Runs an effect against real Telegram, with its progress on the status line. */
export const online = <A, E>(
  effect: Effect.Effect<A, E, Telegram>,
  settings: BotSettings,
  status: StatusLine,
): Effect.Effect<A, E | UsageError> =>
  effect.pipe(
    Effect.provide(mtprotoTelegram(settings)),
    Effect.provideService(BotProgress, status.show),
    Effect.ensuring(status.clear),
  );
