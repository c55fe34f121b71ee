import * as Effect from "effect/Effect";
import { readProbes } from "../../layers/bot/catalogFile.ts";
import { fileSpool, refuseOverwrite } from "../../layers/bot/files.ts";
import { runLogAt } from "../../layers/bot/runLog.ts";
import { driftOf } from "../../src/bot/diff.ts";
import { explainFailures } from "../../src/bot/expect.ts";
import { type RunLog, recordsOf } from "../../src/bot/log.ts";
import { type Regraded, regrade, regradeAsJson } from "../../src/bot/regrade.ts";
import { reportOf } from "../../src/bot/report.ts";
import { describeStats, statsOf } from "../../src/bot/stats.ts";
import { inertJson } from "../../src/text/json.ts";
import { printable } from "../../src/text/printable.ts";
import { plural } from "../../src/text/words.ts";
import { keepNurserySmall } from "../nursery.ts";
import { printOut } from "../output.ts";
import { emit, failUnless, type Handler, note, warn, writeTo } from "./handler.ts";

const logAt = (file: string): RunLog => {
  keepNurserySmall();
  return runLogAt(file, warn);
};

export const report: Handler<"report"> = Effect.fnUntraced(function* (flags, settings) {
  yield* refuseOverwrite(flags.out, [flags.input, settings.runsFile]);
  const records = recordsOf(logAt(flags.input ?? settings.runsFile), flags.category);
  yield* emit(yield* reportOf(records, yield* fileSpool), flags.out);
});

export const stats: Handler<"stats"> = Effect.fnUntraced(function* (flags, settings) {
  const records = recordsOf(logAt(flags.input ?? settings.runsFile), flags.category);
  yield* flags.json ? printOut(inertJson(yield* statsOf(records))) : note((yield* describeStats(records)).join("\n"));
});

export const diff: Handler<"diff"> = Effect.fnUntraced(function* (flags, settings) {
  const found = yield* driftOf(logAt(flags.baseline), logAt(flags.current ?? settings.runsFile));
  const lines = (): string =>
    found.items.map(({ kind, probeId, what }) => `${kind.padEnd(11)} ${probeId}: ${what}\n`).join("");
  yield* flags.json
    ? printOut(inertJson(found))
    : note(`${lines()}${plural(found.drift, "difference")}, ${plural(found.regressions, "regression")}`);
  yield* failUnless(found.regressions === 0 || flags.noFail);
});

const describeRegraded = ({ id, verdict }: Regraded): string =>
  verdict.ok ? `PASS ${id}\n` : `FAIL ${id}  ${explainFailures(verdict).join("; ")}\n`;

export const assert: Handler<"assert"> = Effect.fnUntraced(function* (flags, settings) {
  const probes = yield* readProbes(flags.catalog, flags);
  const log = logAt(flags.input ?? settings.runsFile);
  const asJson = Effect.flatMap(fileSpool, (spool) => regradeAsJson(log, probes, spool)).pipe(
    Effect.tap(({ json }) => emit(json)),
  );
  const asText = regrade(log, probes, (results) =>
    writeTo(process.stderr, printable(results.map(describeRegraded).join(""))),
  ).pipe(Effect.tap(({ graded, passed }) => note(`${passed}/${graded} passed`)));
  const { graded, passed } = yield* flags.json ? asJson : asText;
  yield* failUnless(passed === graded || flags.noFail);
});
