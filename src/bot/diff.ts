import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { UsageError } from "../../services/UsageError.ts";
import { type RunLog, recordsOf } from "./log.ts";
import { seconds } from "./progress.ts";
import { buttonsOf, failedChecks, hasReply, keysOf, linksOf, mediaOf, type RunRecord } from "./records.ts";

export interface DriftItem {
  readonly probeId: string;
  readonly kind: "regression" | "improvement" | "change" | "added" | "removed";
  readonly what: string;
}

export interface Drift {
  readonly regressions: number;
  /** The number of items, of every kind. */
  readonly drift: number;
  readonly items: ReadonlyArray<DriftItem>;
}

/** What is compared of a record. Its texts are not, since a bot may word each reply anew. */
interface Outline {
  readonly replied: boolean;
  readonly passed: boolean | undefined;
  readonly failures: string;
  readonly firstReplyMs: number | undefined;
  /** A `Surface` as JSON, which takes far less memory. */
  readonly surface: string;
}

const ASPECTS = ["buttons", "button URLs", "keyboard", "links", "media"] as const;
type Surface = ReadonlyArray<ReadonlyArray<string>>;

const outline = (record: RunRecord): Outline => {
  const buttons = buttonsOf(record);
  const surface: Surface = [
    buttons.map((button) => button.text),
    buttons.map((button) => button.url ?? button.webAppUrl ?? "").filter(Boolean),
    keysOf(record).map((key) => key.text),
    linksOf(record).map((link) => (link.text ? `${link.text} (${link.url})` : link.url)),
    mediaOf(record),
  ];
  return {
    replied: hasReply(record),
    passed: record.assert?.ok,
    failures: record.assert?.ok === false ? failedChecks(record) : "",
    firstReplyMs: record.firstReplyMs ?? undefined,
    surface: JSON.stringify(surface),
  };
};

const RECENT_PROBES = 500;

const latestByProbe = Effect.fnUntraced(function* (log: RunLog): Effect.fn.Return<Map<string, Outline>, UsageError> {
  const latest = new Map<string, Outline>();
  // Most records are soon replaced by a later run's, so outlines are made late.
  const recent = new Map<string, RunRecord>();
  const settle = (): void => {
    for (const [id, record] of recent) latest.set(id, outline(record));
    recent.clear();
  };
  yield* Stream.runForEachArray(recordsOf(log), (batch) =>
    Effect.sync(() => {
      for (const record of batch) if (record.probeId) recent.set(record.probeId, record);
      if (recent.size > RECENT_PROBES) settle();
    }),
  );
  settle();
  if (latest.size > 0) return latest;
  return yield* new UsageError({ message: `${log.name} has no record with a probeId; "mouser bot loop" writes those` });
});

const changes = (before: string, after: string): Array<string> => {
  if (before === after) return [];
  const [old, current]: ReadonlyArray<Surface> = [JSON.parse(before), JSON.parse(after)];
  return ASPECTS.flatMap((aspect, index) => {
    const [from = [], to = []] = [old?.[index], current?.[index]];
    const lists = [JSON.stringify(from), JSON.stringify(to)];
    if (lists[0] === lists[1]) return [];
    return `${aspect}${from.length === to.length ? "" : ` ${from.length} -> ${to.length}`}: ${lists.join(" -> ")}`;
  });
};

function* compare(before?: Outline, after?: Outline): Generator<readonly [DriftItem["kind"], string]> {
  if (!before) return yield ["added", "only in the current log"];
  if (!after) return yield ["removed", "only in the baseline"];
  if (before.replied && !after.replied) yield ["regression", "times out, and replied before"];
  if (!before.replied && after.replied) yield ["improvement", "replies, and timed out before"];
  if (before.passed && after.passed === false) yield ["regression", `fails ${after.failures}, and passed before`];
  if (before.passed === false && after.passed) yield ["improvement", "passes, and failed before"];
  const [from, to] = [before.firstReplyMs ?? Infinity, after.firstReplyMs ?? 0];
  if (to > 2 * from && to - from > 5000) yield ["regression", `first reply slower: ${seconds(from)} -> ${seconds(to)}`];
  for (const change of changes(before.surface, after.surface)) yield ["change", change];
}

/** Compares the last record of each probe in two logs. */
export const driftOf = Effect.fnUntraced(function* (
  baseline: RunLog,
  current: RunLog,
): Effect.fn.Return<Drift, UsageError> {
  const before = yield* latestByProbe(baseline);
  const after = yield* latestByProbe(current);
  const items = [...new Set([...before.keys(), ...after.keys()])]
    .sort()
    .flatMap((probeId) =>
      Array.from(compare(before.get(probeId), after.get(probeId)), ([kind, what]) => ({ probeId, kind, what })),
    );
  return { regressions: items.filter((item) => item.kind === "regression").length, drift: items.length, items };
});
