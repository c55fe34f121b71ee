import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { oneLine } from "../text/clip.ts";
import { seconds } from "./progress.ts";
import { categoryOf, hasReply, type RunRecord } from "./records.ts";

export interface Stats {
  readonly probes: number;
  readonly replied: number;
  readonly timedOut: number;
  readonly assertions: { readonly graded: number; readonly passed: number } | null;
  readonly latencyMs: Readonly<Record<"min" | "median" | "p95" | "max", number>> | null;
  readonly byCategory: Readonly<Record<string, { readonly total: number; readonly replied: number }>>;
}

const latencyOf = (record: RunRecord): number | undefined =>
  hasReply(record) && record.firstReplyMs && record.firstReplyMs > 0 ? record.firstReplyMs : undefined;

const spread = (latencies: ReadonlyArray<number>): Stats["latencyMs"] => {
  const sorted = Float64Array.from(latencies).sort();
  const count = sorted.length;
  const at = (index: number): number => sorted[Math.min(count - 1, Math.floor(index))] ?? 0;
  if (count === 0) return null;
  return { min: at(0), median: (at((count - 1) / 2) + at(count / 2)) / 2, p95: at((count * 95) / 100), max: at(count) };
};

/** Counts records as they stream past. It keeps one number for each, which an exact median needs. */
export class Tally {
  readonly latencies: Array<number> = [];
  /** In the order first seen. */
  readonly categories = new Map<string, { total: number; replied: number }>();
  readonly #assertions = { graded: 0, passed: 0 };

  add(record: RunRecord): this {
    const counts = this.categories.get(categoryOf(record)) ?? { total: 0, replied: 0 };
    if (counts.total++ === 0) this.categories.set(categoryOf(record), counts);
    if (hasReply(record)) counts.replied++;
    if (record.assert) this.#assertions.graded++;
    if (record.assert?.ok) this.#assertions.passed++;
    const latency = latencyOf(record);
    if (latency !== undefined) this.latencies.push(latency);
    return this;
  }

  stats(): Stats {
    const counts = [...this.categories.values()];
    const probes = counts.reduce((sum, { total }) => sum + total, 0);
    const replied = counts.reduce((sum, count) => sum + count.replied, 0);
    return {
      probes,
      replied,
      timedOut: probes - replied,
      assertions: this.#assertions.graded > 0 ? { ...this.#assertions } : null,
      latencyMs: spread(this.latencies),
      byCategory: Object.fromEntries(this.categories),
    };
  }
}

export const statsOf = <E>(records: Stream.Stream<RunRecord, E>): Effect.Effect<Stats, E> =>
  Stream.runFold(
    records,
    () => new Tally(),
    (tally, record) => tally.add(record),
  ).pipe(Effect.map((tally) => tally.stats()));

export const mean = (values: ReadonlyArray<number>): number => values.reduce((a, b) => a + b, 0) / values.length;

const LEVELS = "▁▂▃▄▅▆▇█";
const COLUMNS = 60;

/** Past 60 values, each column is the mean of an equal share of them. */
const sparkline = (latencies: ReadonlyArray<number>, times: ReadonlyArray<number>): string => {
  const order = Uint32Array.from(latencies.keys());
  const inOrder = times.every((time, index) => time >= (times[index - 1] ?? time));
  if (!inOrder) order.sort((a, b) => (times[a] ?? 0) - (times[b] ?? 0));
  const width = Math.min(COLUMNS, order.length);
  const columns = Array.from({ length: width }, (_, column) => {
    const share = order.subarray((column * order.length) / width, ((column + 1) * order.length) / width);
    return share.reduce((sum, index) => sum + (latencies[index] ?? 0), 0) / share.length;
  });
  const [low, high] = [Math.min(...columns), Math.max(...columns)];
  return columns.map((value) => LEVELS[Math.round(((value - low) / (high - low || 1)) * 7)]).join("");
};

const share = (part: number, whole: number): string => `${part}/${whole} (${Math.floor((part / whole) * 100)}%)`;

/** The statistics as lines for a person. */
export const describeStats = Effect.fnUntraced(function* <E>(
  records: Stream.Stream<RunRecord, E>,
): Effect.fn.Return<Array<string>, E> {
  const tally = new Tally();
  const times: Array<number> = [];
  yield* Stream.runForEachArray(records, (batch) =>
    Effect.sync(() => {
      for (const record of batch) {
        tally.add(record);
        if (latencyOf(record) !== undefined) times.push(Date.parse(record.ts ?? "") || 0);
      }
    }),
  );
  const { probes, replied, timedOut, assertions, latencyMs } = tally.stats();
  const latencies = Object.entries(latencyMs ?? {}).map(([name, ms]) => `${name} ${seconds(ms)}`);
  const rows = [
    ["probes", `${probes}`],
    ["replied", share(replied, probes)],
    ["timed out", share(timedOut, probes)],
    ["assertions", assertions ? `${share(assertions.passed, assertions.graded)} passed` : "none"],
    ["first reply", latencies.join(", ") || "none"],
    ["over time", sparkline(tally.latencies, times) || "none"],
    ...[...tally.categories].map(([name, count]) => [
      `  ${oneLine(name, 40)}`,
      `${share(count.replied, count.total)} replied`,
    ]),
  ];
  return rows.map(([name = "", value]) => `${name.padEnd(17)} ${value}`);
});
