import * as Effect from "effect/Effect";
import { Telegram, type TelegramError } from "../../services/Telegram.ts";
import type { UsageError } from "../../services/UsageError.ts";
import { allowlist, STOP_FILE } from "../../src/bot/guard.ts";
import { online } from "../telegram/mtproto.ts";
import { type BotSettings, stopSwitch } from "./settings.ts";

export interface Diagnosis {
  readonly ok: boolean;
  readonly lines: ReadonlyArray<string>;
}

type Examination = Effect.Effect<string, UsageError | TelegramError>;

/** Checks the settings, the session, the connection and the peers. It sends nothing to any chat. */
export const diagnoseBot = Effect.fnUntraced(function* (settings: BotSettings): Effect.fn.Return<Diagnosis> {
  const lines: Array<string> = [];
  let ok = true;
  const examine = (examination: Examination): Effect.Effect<void> =>
    Effect.match(examination, {
      onSuccess: (finding) => void lines.push(`✔ ${finding}`),
      onFailure: (error) => {
        ok = false;
        lines.push(`✗ ${error.message}`);
      },
    });
  const reach = Effect.gen(function* () {
    const telegram = yield* Telegram;
    yield* examine(Effect.map(telegram.account, (name) => `connected as ${name}`));
    for (const peer of ok ? allowlist(settings) : []) {
      yield* examine(Effect.as(telegram.open(peer), `the peer ${peer} is found`));
    }
  });

  yield* examine(Effect.as(settings.apiId, "TG_API_ID is set"));
  yield* examine(Effect.as(settings.apiHash, "TG_API_HASH is set"));
  yield* examine(Effect.as(settings.session, "TG_SESSION is set"));
  if (ok) yield* Effect.catch(online(reach, settings), (error) => examine(Effect.fail(error)));
  if (yield* stopSwitch(settings.folder)) lines.push(`! ${STOP_FILE} exists, so nothing will be sent`);
  return { ok, lines };
});
