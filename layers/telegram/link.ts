import * as Effect from "effect/Effect";
import * as Redacted from "effect/Redacted";
import * as Schedule from "effect/Schedule";
import type * as Scope from "effect/Scope";
import * as Semaphore from "effect/Semaphore";
import { type Api, Logger, TelegramClient } from "teleproto";
import { LogLevel } from "teleproto/extensions/Logger.js";
import type { TelegramError } from "../../services/Telegram.ts";
import { MOUSE_VERSION } from "../../src/version.ts";
import type { Credentials } from "../bot/settings.ts";
import { toTelegramError, unreachable } from "./errors.ts";
import { openSession } from "./session.ts";

const ANSWER_TIMEOUT = "15 seconds";
const OUTAGE = Schedule.spaced("1 second").pipe(Schedule.upTo({ duration: "20 seconds" }));

export const clientOptions = (): ConstructorParameters<typeof TelegramClient>[3] => ({
  baseLogger: new Logger(LogLevel.NONE),
  connectionRetries: 2,
  deviceModel: "Mouser",
  appVersion: MOUSE_VERSION,
});

/** A session's key is good for one data centre only, so there is no point in following a redirection. */
class HomeClient extends TelegramClient {
  override _switchDC(): Promise<boolean> {
    return Promise.reject(new Error("the session belongs to another data centre"));
  }
}

type Call = <Request extends Api.AnyRequest>(request: Request) => Effect.Effect<Request["__response"], TelegramError>;

/** A connection that is made again when it breaks. */
export interface Link {
  /** For requests that are safe to repeat. It rides out an outage of 20 seconds. */
  readonly call: Call;
  /** Sends the request at most once, and waits for as long as the answer takes. */
  readonly callOnce: Call;
  /** Reconnects if need be. The number goes up with each new connection, before which updates may have been missed. */
  readonly generation: Effect.Effect<number, TelegramError>;
}

const inTime = <A>(effect: Effect.Effect<A, TelegramError>, where: string): Effect.Effect<A, TelegramError> =>
  Effect.timeoutOrElse(effect, {
    duration: ANSWER_TIMEOUT,
    orElse: () => Effect.fail(unreachable(`no answer from ${where} in ${ANSWER_TIMEOUT}`)),
  });

const persistently = <A>(effect: Effect.Effect<A, TelegramError>): Effect.Effect<A, TelegramError> =>
  Effect.retry(effect, {
    schedule: OUTAGE,
    while: (error) => error.reason === "Unreachable" && error.code !== "RANDOM_ID_DUPLICATE",
  });

export const close = (client: TelegramClient | undefined): Effect.Effect<void> =>
  Effect.ignore(Effect.tryPromise(async () => client?.destroy()));

export const openLink = Effect.fnUntraced(function* (
  credentials: Credentials,
  sessionText: Redacted.Redacted,
  onUpdates: (updates: Api.TypeUpdates | Api.TypeUpdate) => void,
): Effect.fn.Return<Link, TelegramError, Scope.Scope> {
  const { serverAddress, port } = yield* openSession(sessionText);
  const where = `${serverAddress}:${port}`;
  const dialling = yield* Semaphore.make(1);
  let client: TelegramClient | undefined;
  let generation = 0;
  yield* Effect.addFinalizer(() => close(client));

  const dial = Effect.gen(function* () {
    yield* close(client);
    // teleproto's own reconnection sends every unanswered request again, which would press a button twice.
    const fresh = new HomeClient(
      yield* openSession(sessionText),
      credentials.apiId,
      Redacted.value(credentials.apiHash),
      {
        ...clientOptions(),
        autoReconnect: false,
      },
    );
    // Its own ordering drops a reply that overtakes the acknowledgement of the message sent.
    fresh.updateManager.onUpdates = onUpdates;
    client = fresh;
    generation++;
    yield* inTime(Effect.tryPromise({ try: () => fresh.connect(), catch: toTelegramError }), where).pipe(
      Effect.onError(() => close(fresh)),
    );
    return fresh;
  });
  const connected = dialling.withPermit(Effect.suspend(() => (client?.connected ? Effect.succeed(client) : dial)));

  // Straight to the sender, past teleproto's silent sleeps and retries.
  const send = <Request extends Api.AnyRequest>(
    through: TelegramClient,
    request: Request,
  ): Effect.Effect<Request["__response"], TelegramError> =>
    Effect.tryPromise({ try: async () => (await through.getSender(0)).send(request), catch: toTelegramError });

  yield* connected;
  return {
    call: (request) =>
      persistently(
        Effect.flatMap(connected, (through) =>
          inTime(send(through, request), where).pipe(
            Effect.tapError((error) => (error.reason === "Unreachable" && !error.code ? close(through) : Effect.void)),
          ),
        ),
      ),
    callOnce: (request) => Effect.flatMap(persistently(connected), (through) => send(through, request)),
    generation: Effect.map(connected, () => generation),
  };
});
