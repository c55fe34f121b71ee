import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { driftOf } from "../../../src/bot/diff.ts";
import { recordsOf } from "../../../src/bot/log.ts";
import { describeStats, statsOf } from "../../../src/bot/stats.ts";

const record = (rest = {}) => ({
  peer: "b",
  sent: "hi",
  messages: [{ text: "ok" }],
  firstReplyMs: 1000,
  timedOut: false,
  ...rest,
});
const SILENT = { messages: [], firstReplyMs: null, timedOut: true };

const logOf = (lines, warnings = []) => ({
  name: "log",
  lines: Stream.fromIterable(lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line)))),
  warn: (message) => Effect.sync(() => warnings.push(message)),
});

describe("reading", () => {
  it("reports a line torn at any point, and keeps the record that is glued to it", () => {
    const torn = JSON.stringify(record({ sent: 'a {"peer":"x"} 🍵' }));
    for (let cut = 1; cut < torn.length; cut++) {
      const warnings = [];
      const log = logOf(
        ["", record({ sent: "1" }), torn.slice(0, cut) + JSON.stringify(record({ sent: "2" }))],
        warnings,
      );
      expect(Effect.runSync(Stream.runCollect(recordsOf(log))).map(({ sent }) => sent)).toEqual(["1", "2"]);
      expect(warnings).toEqual([expect.stringMatching(/^log: skipped 1 torn or malformed line \(line 3\).*JSON/)]);
    }
  });

  it.each([
    [[], undefined, "it is empty"],
    [["null", "{}", record({ messages: [1] }), record({ v: 2 })], undefined, "one JSON record on each line"],
    [[record({ category: "core" })], "cor", 'in the category "cor"; it has: core'],
  ])("fails without records: %j", (lines, category, cause) => {
    expect(Effect.runSync(Effect.flip(statsOf(recordsOf(logOf(lines), category)))).message).toContain(cause);
  });
});

describe("stats", () => {
  it("gives the true median, and counts by category", () => {
    const lines = [
      ...[1000, 200, 30, 4].map((firstReplyMs) => record({ firstReplyMs, category: "__proto__" })),
      record({ firstReplyMs: 0, assert: { ok: true } }),
      record({ ...SILENT, assert: { ok: false } }),
      { sent: "bare", messages: [] },
    ];
    expect(Effect.runSync(statsOf(recordsOf(logOf(lines))))).toEqual({
      probes: 7,
      replied: 5,
      timedOut: 2,
      assertions: { graded: 2, passed: 1 },
      latencyMs: { min: 4, median: 115, p95: 1000, max: 1000 },
      byCategory: { ["__proto__"]: { total: 4, replied: 4 }, "(uncategorized)": { total: 3, replied: 1 } },
    });
  });

  it("draws latencies in the order of time", () => {
    const lines = [
      [3, 800],
      [1, 100],
      [2, 400],
    ].map(([day, firstReplyMs]) => record({ firstReplyMs, ts: `2026-01-0${day}` }));
    expect(Effect.runSync(describeStats(recordsOf(logOf(lines)))).join("\n")).toContain(" ▁▄█\n");
  });
});

describe("diff", () => {
  const offering = (message) => ({ messages: [message] });
  const graded = (ok) => ({ assert: { ok, checks: [{ name: "json", ok }] } });

  it.each([
    [{}, offering({ text: "other words" }), []],
    [{}, SILENT, ["regression"]],
    [SILENT, {}, ["improvement"]],
    [graded(true), graded(false), ["regression"]],
    [graded(false), graded(true), ["improvement"]],
    [{}, { firstReplyMs: 6001 }, ["regression"]],
    [{}, { firstReplyMs: 6000 }, []],
    [{ firstReplyMs: 6000 }, { firstReplyMs: 12_000 }, []],
    [offering({ buttons: [{ text: "a" }] }), offering({ buttons: [{ text: "b" }] }), ["change"]],
    [offering({ buttons: [{ text: "a", url: "x" }] }), offering({ buttons: [{ text: "a", url: "y" }] }), ["change"]],
    [offering({ links: [{ url: "x" }] }), offering({ links: [{ url: "y" }] }), ["change"]],
    [{}, offering({ media: { kind: "photo" } }), ["change"]],
    [{}, { probeId: "q" }, ["removed", "added"]],
  ])("from %j to %j is %j", (before, after, kinds) => {
    const [baseline, current] = [before, after].map((rest) => record({ probeId: "p", ...rest }));
    const found = Effect.runSync(driftOf(logOf([record({ probeId: "p", ...SILENT }), baseline]), logOf([current])));
    expect(found.items.map((item) => item.kind)).toEqual(kinds);
    expect(found).toMatchObject({ drift: kinds.length, regressions: kinds[0] === "regression" ? 1 : 0 });
  });

  it("refuses a log with nothing to compare", () => {
    const compared = driftOf(logOf([record({ probeId: "p" })]), logOf([record()]));
    expect(Effect.runSync(Effect.flip(compared)).message).toContain("no record with a probeId");
  });
});
