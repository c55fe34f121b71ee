import * as Effect from "effect/Effect";
import * as Base64 from "effect/encoding/Base64";
import type * as Layer from "effect/Layer";
import * as ManagedRuntime from "effect/ManagedRuntime";
import * as Redacted from "effect/Redacted";
import * as Stream from "effect/Stream";
import { Telegram } from "../../services/Telegram.ts";
import type { UsageError } from "../../services/UsageError.ts";
import { CATALOG } from "../../src/bot/builtIn.ts";
import { ask, type CollectOptions, press } from "../../src/bot/collect.ts";
import { allowlist, checkAllowed } from "../../src/bot/guard.ts";
import { recordsOf } from "../../src/bot/log.ts";
import type { Probe } from "../../src/bot/probe.ts";
import type { ProbeResult, RunMeta } from "../../src/bot/records.ts";
import { reportOf } from "../../src/bot/report.ts";
import { selectProbes } from "../../src/bot/select.ts";
import { mtprotoTelegram } from "../telegram/mtproto.ts";
import { readCatalog } from "./catalogFile.ts";
import { fileSpool } from "./files.ts";
import { openRunLog, runLogAt } from "./runLog.ts";
import { type BotSettings, readBotSettings } from "./settings.ts";

// The library of mira-harness, by its names and signatures, for programs that do not use Effect.

const settings = (): BotSettings => Effect.runSync(readBotSettings());

const warn = (message: string): Effect.Effect<void> => Effect.sync(() => process.emitWarning(message));

/** A connection. It offers no raw Telegram client, which could go round the safety rules. */
export interface BotClient {
  readonly run: <A, E>(effect: Effect.Effect<A, E, Telegram>) => Promise<A>;
  readonly disconnect: () => Promise<void>;
  readonly destroy: () => Promise<void>;
}

/** Connects with a session string, by default `TG_SESSION`, or to a layer such as `scriptedTelegram`. */
export const connect = async (source?: string | Layer.Layer<Telegram, UsageError>): Promise<BotClient> => {
  const session = typeof source === "string" && { session: Effect.succeed(Redacted.make(source)) };
  const runtime = ManagedRuntime.make(
    typeof source === "object" ? source : mtprotoTelegram({ ...settings(), ...session }),
  );
  const disconnect = (): Promise<void> => runtime.dispose();
  try {
    await runtime.runPromise(Telegram.use((telegram) => telegram.account));
  } catch (error) {
    await disconnect();
    throw error;
  }
  return { run: (effect) => runtime.runPromise(effect), disconnect, destroy: disconnect };
};

export const sendAndCollect = (
  client: BotClient,
  peer: string,
  text: string,
  options?: CollectOptions,
): Promise<ProbeResult> => client.run(ask(peer, text, options));

/** `data` is the button's `callbackData`, or the bytes that it stands for. */
export const clickAndCollect = (
  client: BotClient,
  peer: string,
  messageId: number,
  data: string | Uint8Array,
  options?: CollectOptions,
): Promise<ProbeResult> =>
  client.run(
    press(
      peer,
      messageId,
      { callbackData: typeof data === "string" ? data : Base64.encode(data) },
      { needsMessage: true, ...options },
    ),
  );

export const allowedPeers = (): Array<string> => allowlist(settings());

export const assertAllowed = (peer: string): void => Effect.runSync(checkAllowed(settings(), peer));

export const loadCatalog = (file: string): Array<Probe> => [...Effect.runSync(readCatalog(file))];

export const probesFor = (category?: string, source: ReadonlyArray<Probe> = CATALOG): Array<Probe> => [
  ...Effect.runSync(selectProbes(source, { category })),
];

export const RUNS_FILE: string = settings().runsFile;

export const appendRun = (result: ProbeResult, meta: RunMeta = {}): Promise<void> =>
  Effect.runPromise(Effect.scoped(Effect.flatMap(openRunLog(RUNS_FILE), (append) => append({ ...result, ...meta }))));

export const renderReport = (inFile: string = RUNS_FILE, category?: string): string =>
  fileSpool.pipe(
    Effect.flatMap((spool) => reportOf(recordsOf(runLogAt(inFile, warn), category), spool)),
    Effect.flatMap(Stream.mkString),
    Effect.scoped,
    Effect.runSync,
  );

export const tgEnv = {
  apiId: (): number => Effect.runSync(settings().apiId),
  apiHash: (): string => Redacted.value(Effect.runSync(settings().apiHash)),
  session: (): string => Redacted.value(Effect.runSync(settings().session)),
  get miraPeer(): string {
    return settings().bot;
  },
  get experimentChat(): string | undefined {
    return settings().experimentChat;
  },
};
