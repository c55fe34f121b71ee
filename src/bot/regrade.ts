import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { UsageError } from "../../services/UsageError.ts";
import { jsonLine } from "../text/json.ts";
import { graderOf } from "./expect.ts";
import { type RunLog, recordsOf } from "./log.ts";
import { type Probe, turnsOf } from "./probe.ts";
import type { Grade } from "./records.ts";
import type { LongText, Spool } from "./spool.ts";

export interface Regraded {
  readonly id: string;
  readonly verdict: Grade;
}

export interface Score {
  readonly graded: number;
  readonly passed: number;
}

/** Grades a log's records by today's catalog, handing them on in batches. To grade none is an error. */
export const regrade = Effect.fnUntraced(function* (
  log: RunLog,
  probes: ReadonlyArray<Probe>,
  onBatch: (results: ReadonlyArray<Regraded>) => Effect.Effect<void, UsageError>,
): Effect.fn.Return<Score, UsageError> {
  const graders = new Map(probes.flatMap(turnsOf).map((turn) => [turn.id, graderOf(...turn.expectations)]));
  const score = { graded: 0, passed: 0 };
  yield* Stream.runForEachArray(recordsOf(log), (batch) => {
    const results: Array<Regraded> = [];
    for (const record of batch) {
      const id = record.probeId ?? "";
      const verdict = graders.get(id)?.(record);
      if (verdict) results.push({ id, verdict });
      if (verdict?.ok) score.passed++;
    }
    score.graded += results.length;
    return results.length > 0 ? onBatch(results) : Effect.void;
  });
  if (score.graded > 0) return score;
  const message = `nothing to grade: no record of ${log.name} belongs to a probe that has "expect" in this catalog`;
  return yield* new UsageError({ message });
});

/** `{graded, passed, results}`, with a line for each result. */
export const regradeAsJson = Effect.fnUntraced(function* (
  log: RunLog,
  probes: ReadonlyArray<Probe>,
  spool: Spool,
): Effect.fn.Return<Score & { readonly json: LongText }, UsageError> {
  let separator = "";
  const score = yield* regrade(log, probes, (results) => {
    const text = separator + results.map((result) => `    ${jsonLine(result)}`).join(",\n");
    separator = ",\n";
    return spool.add("results", text);
  });
  const head = `{\n  "graded": ${score.graded},\n  "passed": ${score.passed},\n  "results": [\n`;
  return {
    ...score,
    json: Stream.make(head).pipe(Stream.concat(spool.read("results")), Stream.concat(Stream.make("\n  ]\n}\n"))),
  };
});
