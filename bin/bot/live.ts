import { once } from "node:events";
import { text as readAll } from "node:stream/consumers";
import * as Effect from "effect/Effect";
import * as Rec from "effect/Record";
import * as Stream from "effect/Stream";
import { diagnoseBot } from "../../layers/bot/doctor.ts";
import { openRunLog } from "../../layers/bot/runLog.ts";
import { choosePeer, stopSwitch } from "../../layers/bot/settings.ts";
import { online } from "../../layers/telegram/mtproto.ts";
import { type ChatUpdate, Telegram } from "../../services/Telegram.ts";
import { UsageError } from "../../services/UsageError.ts";
import { ask } from "../../src/bot/collect.ts";
import { type Expectation, explainFailures, graderOf } from "../../src/bot/expect.ts";
import { checkSwitch } from "../../src/bot/guard.ts";
import { inertJson } from "../../src/text/json.ts";
import { printOut } from "../output.ts";
import { failUnless, type Handler, note, warn } from "./handler.ts";
import { statusLine } from "./status.ts";

export const doctor: Handler<"doctor"> = Effect.fnUntraced(function* (_flags, settings) {
  const { ok, lines } = yield* diagnoseBot(settings);
  yield* note(...lines);
  yield* failUnless(ok);
});

const textToSend = Effect.fnUntraced(function* (words: ReadonlyArray<string>) {
  // The newline that ends piped input is not part of the text.
  const piped = Effect.promise(async () => (await readAll(process.stdin)).replace(/\r?\n$/, ""));
  const text = words.length > 0 || process.stdin.isTTY ? words.join(" ") : yield* piped;
  if (text.trim() !== "") return text;
  return yield* new UsageError({ message: "nothing to send: give the text as words, or on standard input" });
});

export const send: Handler<"send"> = Effect.fnUntraced(function* (flags, settings) {
  yield* checkSwitch(stopSwitch(settings.folder));
  const text = yield* textToSend(flags.words);
  const expectation: Expectation = Rec.filter(flags.expect, (wanted) => wanted !== undefined && wanted !== false);
  const append = flags.noLog ? undefined : yield* openRunLog(settings.runsFile);
  const status = statusLine(flags.quiet);
  const reply = yield* online(
    Effect.andThen(
      status.show(`Waiting for ${settings.bot}`),
      ask(settings.bot, text, { settleMs: flags.settle, firstReplyTimeoutMs: flags.timeout }),
    ),
    settings,
    status.show,
  ).pipe(Effect.ensuring(status.clear));
  const grade = graderOf(expectation)(reply);
  const record = { ...reply, ...(grade && { assert: grade }) };
  yield* printOut(inertJson(record));
  if (append) yield* append(record);
  if (grade?.ok === false) yield* note(...explainFailures(grade).map((failure) => `✗ ${failure}`));
  yield* failUnless(grade?.ok !== false || flags.noFail);
});

const describeUpdate = (update: ChatUpdate): string | undefined => {
  const time = new Date(update.at).toTimeString().slice(0, 8);
  if (!("message" in update)) return undefined;
  const { id, text, buttons, keyboard = [], links, media } = update.message;
  const details = [
    ...[...buttons, ...keyboard].map((button) => `[${button.text}]`),
    ...links.map((link) => link.url),
    ...(media ? [`(${media.kind})`] : []),
  ];
  // Indented, so that a bot's text cannot pass for a line of ours.
  const body = [text, details.join(" ")].filter(Boolean).join("\n").replaceAll("\n", "\n    ");
  return `${time} ${update._tag === "Posted" ? "message" : "edit"} ${id}: ${body}`;
};

/** Ctrl-C is how a watch is meant to end, so here it is no interruption. */
const ctrlC = Effect.callback<void>((resume) => {
  const others = process.listeners("SIGINT");
  const restore = (): void => {
    process.removeAllListeners("SIGINT");
    for (const listener of others) process.on("SIGINT", listener);
  };
  process.removeAllListeners("SIGINT").on("SIGINT", () => resume(Effect.sync(restore)));
  return Effect.sync(restore);
});

const readerGone = Effect.promise((signal) => once(process.stderr, "error", { signal }));

const HEARTBEAT = "30 seconds";

export const watch: Handler<"watch"> = Effect.fnUntraced(function* (flags, settings) {
  const peer = yield* choosePeer(settings, flags.peer);
  const watching = Effect.gen(function* () {
    const chat = yield* (yield* Telegram).open(peer);
    const updates = yield* chat.listen;
    yield* note(`Watching ${peer}. Press Ctrl-C to stop.`);
    const print = Stream.runForEach(Stream.fromQueue(updates), (update) => {
      const line = describeUpdate(update);
      return line === undefined ? Effect.void : note(line);
    });
    const heartbeat = Effect.catchIf(
      Effect.delay(chat.catchUp, HEARTBEAT),
      (error) => error.reason === "Unreachable",
      (error) => warn(`${error.message}; still trying`),
    );
    yield* Effect.raceFirst(print, Effect.forever(heartbeat));
  });
  yield* Effect.raceAllFirst([ctrlC, readerGone, online(Effect.scoped(watching), settings)]);
});
