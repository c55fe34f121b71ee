import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import * as Effect from "effect/Effect";
import * as Redacted from "effect/Redacted";
import type * as Scope from "effect/Scope";
import { saveSession } from "../../layers/bot/saveSession.ts";
import { credentialsOf } from "../../layers/bot/settings.ts";
import { type Ask, logIn } from "../../layers/telegram/login.ts";
import { UsageError } from "../../services/UsageError.ts";
import { printOut } from "../output.ts";
import { type Handler, note, writeTo } from "./handler.ts";

/** Asks on standard error, so that standard output holds only the session. */
const questioner: Effect.Effect<Ask<UsageError>, never, Scope.Scope> = Effect.gen(function* () {
  let muted = false;
  const output = new Writable({
    write: (chunk, _encoding, done) => (muted ? done() : void process.stderr.write(chunk, () => done())),
  });
  const reader = yield* Effect.acquireRelease(
    Effect.sync(() => createInterface({ input: process.stdin, output, terminal: process.stdin.isTTY, historySize: 0 })),
    (reader) => Effect.sync(() => reader.close()),
  );
  reader.on("SIGINT", () => process.emit("SIGINT"));
  const lines = reader[Symbol.asyncIterator]();
  return Effect.fnUntraced(function* (question, { secret }) {
    reader.setPrompt(`${question}: `);
    yield* writeTo(process.stderr, `${question}: `);
    muted = secret;
    const line = yield* Effect.promise(() => lines.next());
    muted = false;
    if (secret || line.done) yield* note("");
    return line.done ? yield* new UsageError({ message: "the input ended before the login did" }) : line.value;
  });
});

export const login: Handler<"login"> = Effect.fnUntraced(function* (flags, settings) {
  const session = yield* logIn(yield* credentialsOf(settings), yield* questioner);
  const print = Effect.andThen(
    note("This line gives full access to the account. Put it in .env, and keep that file out of git."),
    printOut(`TG_SESSION=${Redacted.value(session)}`),
  );
  if (!flags.save) return yield* print;
  // A session that can be neither saved nor seen would stay logged in for nobody.
  yield* Effect.tapError(saveSession(settings.folder, session), () => print);
  yield* note("Saved the session in .env, which only you can read. Keep that file out of git.");
});
