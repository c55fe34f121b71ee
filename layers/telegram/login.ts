import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as FiberSet from "effect/FiberSet";
import * as Redacted from "effect/Redacted";
import type * as Scope from "effect/Scope";
import { errors, sessions, TelegramClient } from "teleproto";
import { TelegramError } from "../../services/Telegram.ts";
import type { Credentials } from "../bot/settings.ts";
import { toTelegramError } from "./errors.ts";
import { clientOptions, close } from "./link.ts";

export type Ask<E> = (question: string, options: { readonly secret: boolean }) => Effect.Effect<string, E>;

const TYPING_MISTAKES = ["PHONE_NUMBER_INVALID", "PHONE_CODE_INVALID", "PHONE_CODE_EMPTY", "PASSWORD_HASH_INVALID"];

/** Logs in to an existing account with its phone number, a code and perhaps a password. Gives the session string. */
export const logIn = Effect.fnUntraced(function* <E>(
  credentials: Credentials,
  ask: Ask<E>,
  session: sessions.Session = new sessions.StringSession(""),
): Effect.fn.Return<Redacted.Redacted, TelegramError | E, Scope.Scope> {
  const client = yield* Effect.acquireRelease(
    Effect.sync(
      () => new TelegramClient(session, credentials.apiId, Redacted.value(credentials.apiHash), clientOptions()),
    ),
    close,
  );
  const run = yield* FiberSet.makeRuntimePromise();
  // teleproto swallows what its callbacks throw, so a failure ends the login from the outside.
  const ended = yield* Deferred.make<never, TelegramError | E>();
  const orEnd = <A>(effect: Effect.Effect<A, TelegramError | E>): Promise<A> =>
    run(Effect.catchCause(effect, (cause) => Effect.andThen(Deferred.failCause(ended, cause), Effect.never)));
  let mistake = "";
  const question = (text: string, secret = false): Promise<string> => {
    const prefix = mistake;
    mistake = "";
    return orEnd(Effect.map(ask(prefix + text, { secret }), (answer) => (secret ? answer : answer.trim())));
  };

  const signIn = Effect.tryPromise({
    try: () =>
      client.start({
        phoneNumber: () => question("Phone number, with its country code"),
        phoneCode: () => question("Login code"),
        password: () => question("Two-step password", true),
        emailAddress: () => question("Email address for login codes"),
        emailVerification: async () => ({ type: "code", code: await question("Code from the email") }),
        // Left to itself, teleproto would open a new account and accept Telegram's terms for it.
        firstAndLastNames: () =>
          orEnd(Effect.fail(new TelegramError({ reason: "NotFound", message: "this number has no Telegram account" }))),
        onError: async (error) => {
          if (!(error instanceof errors.RPCError && TYPING_MISTAKES.includes(error.errorMessage))) {
            return orEnd(
              Effect.fail(new TelegramError({ reason: "Rejected", message: `login failed: ${error.message}` })),
            );
          }
          mistake = "That was not right. ";
          return false;
        },
      }),
    catch: toTelegramError,
  });
  yield* Effect.raceFirst(signIn, Deferred.await(ended));
  return Redacted.make(String(session.save()));
}, Effect.scoped);
