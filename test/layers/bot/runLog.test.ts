import * as fs from "node:fs";
import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { fileSpool } from "../../../layers/bot/files.ts";
import { openRunLog, runLogAt } from "../../../layers/bot/runLog.ts";
import { driftOf } from "../../../src/bot/diff.ts";
import { recordsOf } from "../../../src/bot/log.ts";
import { reportOf } from "../../../src/bot/report.ts";
import { statsOf } from "../../../src/bot/stats.ts";
import { scratch } from "../../support/scratch.ts";
import { seeded } from "../../support/seeded.ts";
import { STEERING, STEERS } from "../../support/steering.ts";

const PIECES = ["a", " ", "🍵", "|", "\\", '"', "\n", "\r", "\u2028", "\ud83c", '{"sent":"', "__proto__", STEERING];
const STRANGERS = [
  "null",
  "[]",
  "1",
  "{}",
  '{"sent":"x"}',
  '{"sent":1,"messages":[]}',
  "\0\0",
  STEERING.replace("\r", ""),
];

const randomRecord = ({ below, pick, text }) => ({
  peer: "bot",
  sent: text(PIECES, 4),
  // Some are longer than one read of the file.
  messages: Array.from({ length: below(3) }, () => ({ text: text(PIECES, 6) + "é🍵".repeat(pick([0, 0, 0, 12_000])) })),
  firstReplyMs: pick([null, 0, -5, below(99_999), 1e308]),
  ts: pick(["", "never", "2026-01-05T10:00:00.000Z"]),
  probeId: `p${text(PIECES, 1)}`,
  category: text(PIECES, 1),
});

it.live("every whole record is read back, whatever lies between them, and every reader copes", () =>
  Effect.gen(function* () {
    const folder = scratch({}, { git: false });
    for (let seed = 1; seed <= 40; seed++) {
      const random = seeded(seed * 7919);
      const { below, pick } = random;
      const file = `${folder.root}/${seed}.jsonl`;
      const append = yield* openRunLog(file);
      const records = Array.from({ length: 1 + below(12) }, () => randomRecord(random));
      let damaged = 0;
      for (const record of records) {
        const whole = Buffer.from(JSON.stringify(record));
        const damage = pick([undefined, undefined, pick(STRANGERS), whole.subarray(0, 1 + below(whole.length - 1))]);
        fs.appendFileSync(file, damage ?? pick(["", "\r\n", "\ufeff\n", " \t\n"]));
        if (damage) damaged++;
        yield* append(record);
      }
      const warnings = [];
      const log = runLogAt(file, (message) => Effect.sync(() => warnings.push(message)));
      expect(yield* Stream.runCollect(recordsOf(log))).toEqual(records.map((record) => ({ ...record, v: 1 })));
      expect(warnings).toEqual(damaged > 0 ? [expect.stringContaining(`skipped ${damaged} torn`)] : []);

      expect((yield* statsOf(recordsOf(log))).probes).toBe(records.length);
      expect((yield* driftOf(log, log)).items).toEqual([]);
      const report = yield* Stream.mkString(yield* reportOf(recordsOf(log), yield* fileSpool));
      const rows = report.split("\n").filter((line) => /^\| (?!Probe \|)/.test(line));
      expect(rows.map((row) => row.replace(/\\./g, "").split("|").length)).toEqual(records.map(() => 9));
      expect(report).not.toMatch(STEERS);
    }
  }),
);
