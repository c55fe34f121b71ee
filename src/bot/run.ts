import * as Arr from "effect/Array";
import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import { type CapturedMessage, Telegram, TelegramError } from "../../services/Telegram.ts";
import { type FoundButton, findButton, findConfirmButton } from "./buttons.ts";
import { replyOf } from "./capture.ts";
import { ask, type CollectOptions, press, pressText, timingOf } from "./collect.ts";
import { graderOf } from "./expect.ts";
import { notPressed } from "./guard.ts";
import { type Probe, turnsOf } from "./probe.ts";
import { seconds, tellProgress } from "./progress.ts";
import type { Grade, ProbeResult } from "./records.ts";

export const DEFAULT_MAX_PROBES = 6;
const DEFAULT_GAP_MS = 15_000;

export interface ProbeRecord extends ProbeResult {
  readonly probeId: string;
  readonly category: string;
  readonly hypothesis: string;
  readonly assert?: Grade;
}

export interface RunOptions<E> extends CollectOptions {
  readonly peer: string;
  /** The pause between two probes. */
  readonly gapMs?: number | undefined;
  /** Allows presses. Without it, a step that presses fails. */
  readonly confirm?: boolean | undefined;
  /** Hears each record before anything else is sent. */
  readonly onRecord?: (record: ProbeRecord) => Effect.Effect<void, E>;
}

export interface ProbeRun {
  readonly records: ReadonlyArray<ProbeRecord>;
  /** Whether the stop switch ended the run early. */
  readonly stopped: boolean;
}

const unpressed = (peer: string, label: string, why: string): Effect.Effect<ProbeResult> =>
  Effect.map(Clock.currentTimeMillis, (now) => ({
    peer,
    sent: pressText(label),
    notPressed: why,
    ...replyOf({ startedAt: now, afterId: 0, messages: new Map() }, now),
  }));

/** Plays a probe's turns until one fails. */
const converse = Effect.fnUntraced(function* <E>(
  probe: Probe,
  options: RunOptions<E>,
  keep: (record: ProbeRecord) => Effect.Effect<void, E>,
): Effect.fn.Return<void, TelegramError | E, Telegram> {
  const { peer } = options;
  const timing = timingOf(options, probe.slow ?? false);
  const onScreen = new Map<number, CapturedMessage>();
  const meta = { category: probe.category, hypothesis: probe.hypothesis };

  const pressFound = ({ messageId, label, ref }: FoundButton, needsMessage = false) =>
    press(peer, messageId, ref, { ...timing, label, needsMessage });
  const pressLabel = (label: string): Effect.Effect<ProbeResult, TelegramError, Telegram> =>
    options.confirm
      ? Effect.flatMap(findButton([...onScreen.values()], label), (found) => pressFound(found))
      : Effect.fail(notPressed("nothing is pressed without --confirm"));
  const orUnpressed = (label: string) => (error: TelegramError) =>
    error.reason === "NotPressed" ? unpressed(peer, label, error.message) : Effect.fail(error);

  let latest: ReadonlyArray<CapturedMessage> = [];
  for (const turn of turnsOf(probe)) {
    const result = yield* turn.action === "send"
      ? ask(peer, turn.text, timing)
      : Effect.catch(pressLabel(turn.text), orUnpressed(turn.text));
    const grade = graderOf(...turn.expectations)(result);
    yield* keep({ ...result, probeId: turn.id, ...meta, ...(grade && { assert: grade }) });
    if (grade?.ok === false) return;
    latest = result.messages;
    for (const message of latest) onScreen.set(message.id, message);
  }

  const found = options.confirm && probe.confirm ? findConfirmButton(latest) : undefined;
  if (!found) return;
  const result = yield* Effect.catch(pressFound(found, true), orUnpressed(found.label));
  yield* keep({ ...result, probeId: `${probe.id}-confirmed`, ...meta });
});

/** Runs probes one after another and grades their replies. */
export const runProbes = Effect.fnUntraced(function* <E = never>(
  probes: ReadonlyArray<Probe>,
  options: RunOptions<E>,
): Effect.fn.Return<ProbeRun, TelegramError | E, Telegram> {
  const { gapMs = DEFAULT_GAP_MS, onRecord = () => Effect.void } = options;
  const telegram = yield* Telegram;
  const records: Array<ProbeRecord> = [];
  const keep = (record: ProbeRecord): Effect.Effect<void, E> =>
    Effect.suspend(() => {
      records.push(record);
      return onRecord(record);
    });
  const runOne = Effect.fnUntraced(function* (probe: Probe, index: number) {
    const position = `[${index + 1}/${probes.length}] ${probe.id}`;
    if (index > 0 && gapMs > 0) {
      yield* telegram.checkSwitch;
      yield* tellProgress(`${position}: starts in ${seconds(gapMs)}`);
      yield* Effect.sleep(gapMs);
    }
    yield* tellProgress(`${position}: waiting for ${options.peer}`);
    yield* converse(probe, options, keep);
  });
  const stopped = yield* Effect.forEach(probes, runOne, { discard: true }).pipe(
    Effect.as(false),
    Effect.catchIf(
      (error) => error instanceof TelegramError && error.reason === "Stopped",
      () => Effect.succeed(true),
    ),
  );
  return { records, stopped };
});

/** A probe cut short before its first press, with nothing to grade. */
export const observeOnly = (probe: Probe): Probe => ({
  id: probe.id,
  category: probe.category,
  hypothesis: probe.hypothesis,
  slow: probe.slow ?? false,
  steps: Arr.takeWhile(turnsOf(probe), (turn) => turn.action === "send").map((turn) => ({ send: turn.text })),
});
