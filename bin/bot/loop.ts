import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { readProbes } from "../../layers/bot/catalogFile.ts";
import { refuseOverwrite, writeLongText } from "../../layers/bot/files.ts";
import { openRunLog } from "../../layers/bot/runLog.ts";
import { choosePeer } from "../../layers/bot/settings.ts";
import { online } from "../../layers/telegram/mtproto.ts";
import type { UsageError } from "../../services/UsageError.ts";
import { explainFailures } from "../../src/bot/expect.ts";
import { STOP_FILE } from "../../src/bot/guard.ts";
import { junitOf } from "../../src/bot/junit.ts";
import { seconds } from "../../src/bot/progress.ts";
import { gistOf, signalsOf } from "../../src/bot/report.ts";
import { DEFAULT_MAX_PROBES, type ProbeRecord, runProbes } from "../../src/bot/run.ts";
import { oneLine } from "../../src/text/clip.ts";
import { printable } from "../../src/text/printable.ts";
import { painter, printOut } from "../output.ts";
import { listProbes } from "./catalog.ts";
import { failUnless, type Handler, note, warn } from "./handler.ts";
import { statusLine } from "./status.ts";

const paint = painter(process.stdout);

const markOf = ({ assert, timedOut }: ProbeRecord): string => {
  if (assert) return assert.ok ? paint("green", "PASS") : paint("red", "FAIL");
  return paint("dim", timedOut ? "none" : "seen");
};

const describeReply = (record: ProbeRecord): string => {
  if (record.notPressed) return "not pressed";
  if (record.firstReplyMs === null) return "TIMEOUT";
  return [seconds(record.firstReplyMs), signalsOf(record), oneLine(gistOf(record), 70)].filter(Boolean).join("  ");
};

const describeRecord = (record: ProbeRecord): string =>
  [
    `${markOf(record)} ${printable(`${record.probeId}  ${describeReply(record)}`)}`,
    ...(record.assert ? explainFailures(record.assert) : []).map((failure) => `     ${printable(failure)}`),
  ].join("\n");

export const loop: Handler<"loop"> = Effect.fnUntraced(function* (flags, settings) {
  const selected = yield* readProbes(flags.catalog, flags);
  const probes = selected.slice(0, flags.max ?? DEFAULT_MAX_PROBES);
  if (probes.length < selected.length && flags.max === undefined) {
    yield* warn(`only the first ${probes.length} of ${selected.length} probes run; --max ${selected.length} runs all`);
  }
  if (flags.list) return yield* listProbes(probes);

  const peer = yield* choosePeer(settings, flags.peer);
  const status = statusLine(flags.quiet);
  const records: Array<ProbeRecord> = [];
  const writeJunit = (fault?: string): Effect.Effect<void, UsageError> =>
    flags.junit === undefined ? Effect.void : writeLongText(flags.junit, Stream.make(junitOf(probes, records, fault)));
  yield* refuseOverwrite(flags.junit, [flags.catalog, settings.runsFile]);
  // However the run ends, the file never holds an earlier run's passes.
  yield* writeJunit("the run did not finish");

  const append = yield* openRunLog(settings.runsFile);
  const run = runProbes(probes, {
    peer,
    gapMs: flags.gap,
    settleMs: flags.settle,
    firstReplyTimeoutMs: flags.timeout,
    confirm: flags.confirm,
    onRecord: Effect.fnUntraced(function* (record) {
      records.push(record);
      yield* status.clear;
      yield* printOut(describeRecord(record));
      yield* append(record);
      yield* writeJunit("the run did not finish");
    }),
  });
  const { stopped } = yield* online(run, settings, status.show).pipe(
    Effect.ensuring(status.clear),
    Effect.tapError((error) => writeJunit(error.message)),
  );
  yield* writeJunit();

  const grades = records.flatMap((record) => record.assert ?? []);
  const passed = grades.filter((grade) => grade.ok).length;
  const replied = records.filter((record) => !record.timedOut).length;
  if (stopped) yield* warn(`stopped early, because ${STOP_FILE} exists`);
  if (!flags.quiet)
    yield* note(`${replied}/${records.length} replied, ${passed}/${grades.length} graded replies passed`);
  yield* failUnless(passed === grades.length || flags.noFail);
});
