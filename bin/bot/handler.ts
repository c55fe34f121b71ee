import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import { writeLongText } from "../../layers/bot/files.ts";
import { type BotSettings, readBotSettings } from "../../layers/bot/settings.ts";
import type { TelegramError } from "../../services/Telegram.ts";
import type { UsageError } from "../../services/UsageError.ts";
import type { LongText } from "../../src/bot/spool.ts";
import { printable } from "../../src/text/printable.ts";
import { Ended } from "../exit.ts";
import { printErr } from "../output.ts";
import type { FLAGS, Flags } from "./flags.ts";

export type Handler<Name extends keyof typeof FLAGS> = (
  flags: Flags<Name>,
  settings: BotSettings,
) => Effect.Effect<void, UsageError | TelegramError | Ended, Scope.Scope>;

/** Lines for a person, on standard error. They may hold a bot's text. */
export const note = (...lines: ReadonlyArray<string>): Effect.Effect<void> => printErr(printable(lines.join("\n")));

export const warn = (message: string): Effect.Effect<void> => note(`mouser: ${message}`);

/** Writes at the pace of the reader, so that a slow pipe does not fill memory. */
export const writeTo = (stream: NodeJS.WriteStream, text: string): Effect.Effect<void> =>
  Effect.callback((resume) => void stream.write(text, () => resume(Effect.void)));

/** To a file, or else to standard output. */
export const emit = (text: LongText, file?: string): Effect.Effect<void, UsageError> =>
  file === undefined
    ? Stream.runForEach(text, (piece) => writeTo(process.stdout, piece))
    : Effect.andThen(writeLongText(file, text), note(`Wrote ${file}`));

export const failUnless = (passed: boolean): Effect.Effect<void, Ended> =>
  passed ? Effect.void : Effect.fail(new Ended({ ending: "error" }));

/** The exit codes are mira-harness's: 2 for the stop switch, and 1 for all else that goes wrong. */
export const runHandler = <Name extends keyof typeof FLAGS>(
  handler: Handler<Name>,
  flags: Flags<Name>,
): Effect.Effect<void, Ended> =>
  readBotSettings().pipe(
    Effect.flatMap((settings) => handler(flags, settings)),
    Effect.scoped,
    Effect.catchTag(["UsageError", "TelegramError"], (error) => {
      const stopped = error._tag === "TelegramError" && error.reason === "Stopped";
      return Effect.andThen(warn(error.message), Effect.fail(new Ended({ ending: stopped ? "usage" : "error" })));
    }),
  );
