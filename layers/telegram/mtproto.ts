import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import { BotProgress } from "../../services/BotProgress.ts";
import { Telegram } from "../../services/Telegram.ts";
import type { UsageError } from "../../services/UsageError.ts";
import { guard } from "../../src/bot/guard.ts";
import { type BotSettings, credentialsOf, stopSwitch } from "../bot/settings.ts";

/** Real Telegram. The library is loaded, and the connection made, when first needed. */
export const mtprotoTelegram = (settings: BotSettings): Layer.Layer<Telegram, UsageError> =>
  Layer.effect(
    Telegram,
    Effect.gen(function* () {
      const scope = yield* Effect.scope;
      const credentials = yield* credentialsOf(settings);
      const session = yield* settings.session;
      // In a fiber of the layer's own, so that a caller who gives up does not spoil it for the next.
      const connecting = yield* Effect.promise(() => import("./account.ts")).pipe(
        Effect.flatMap(({ connectAccount }) => connectAccount(credentials, session, settings.bot)),
        Scope.provide(scope),
        Effect.forkIn(scope),
        Effect.cached,
      );
      const connected = Effect.flatMap(connecting, Fiber.join);
      return guard(
        {
          account: Effect.flatMap(connected, (raw) => raw.account),
          open: (peer) => Effect.flatMap(connected, (raw) => raw.open(peer)),
        },
        { ...settings, isStopped: stopSwitch(settings.folder) },
      );
    }),
  );

/** Runs an effect against real Telegram, on a connection of its own. */
export const online = <A, E>(
  effect: Effect.Effect<A, E, Telegram>,
  settings: BotSettings,
  progress: (status: string) => Effect.Effect<void> = () => Effect.void,
): Effect.Effect<A, E | UsageError> =>
  effect.pipe(Effect.provide(mtprotoTelegram(settings)), Effect.provideService(BotProgress, progress));
