import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import type { UsageError } from "../../services/UsageError.ts";
import { printable } from "../text/printable.ts";
import { CATEGORIES } from "./builtIn.ts";
import { seconds } from "./progress.ts";
import {
  buttonsOf,
  categoryOf,
  failedChecks,
  firstText,
  hasReply,
  keysOf,
  linksOf,
  mediaOf,
  type RunRecord,
  UNCATEGORIZED,
} from "./records.ts";
import type { LongText, Spool } from "./spool.ts";
import { mean, Tally } from "./stats.ts";

// An underscore inside a word and an ampersand that starts no entity mean nothing to Markdown.
const MARKUP = /[\\`*[\]<>|~$]|(?<![a-z\d])_|_(?![a-z\d])|&(?=#?\w+;)/gi;
const NEEDS_CARE = /[^\w ,.?!:;'"()/=+#%@-]|_| {2}|^ | $/;

/** Makes one line that Markdown shows as it is. `oneLine` would take longer than all the rest of a report. */
const cellOf = (width: number): ((text: string) => string) => {
  const overlong = new RegExp(`^.{${width - 1}}(?=..)`, "su");
  return (text) => {
    if (text.length <= width && !NEEDS_CARE.test(text)) return text;
    const flat = text.replace(/\s{2,}|[^\S ]/g, " ").trim();
    const head = overlong.exec(flat)?.[0];
    return printable(head === undefined ? flat : `${head}…`).replace(MARKUP, "\\$&");
  };
};

const [sentCell, gistCell, cell] = [cellOf(40), cellOf(90), cellOf(200)];

export const signalsOf = (record: RunRecord): string => {
  const count = (total: number, unit: string): string => (total > 0 ? ` ${total}${unit}` : "");
  const media = mediaOf(record).join(",");
  const edits = record.messages.reduce((sum, message) => sum + (message.editCount ?? 0), 0);
  const controls = count(buttonsOf(record).length, "btn") + count(keysOf(record).length, "key");
  return `${controls}${count(linksOf(record).length, "link")}${media && ` media=${media}`}${count(edits, "edit")}`.slice(
    1,
  );
};

export const gistOf = (record: RunRecord): string => firstText(record) ?? record.toast?.text ?? "(non-text)";

const replyCell = (record: RunRecord): string => {
  if (record.notPressed) return `**NOT PRESSED** ${gistCell(record.notPressed)}`;
  return hasReply(record) ? gistCell(gistOf(record)) : "**TIMEOUT**";
};

const testCell = (record: RunRecord): string => {
  if (!record.assert) return "—";
  return record.assert.ok ? "✅" : `❌ ${cell(failedChecks(record))}`;
};

const timeCell = (ms: number | null | undefined): string => (typeof ms === "number" ? seconds(ms) : "—");

const HEADER =
  "| Probe | Test | Sent | Reply (gist) | Signals | First reply | Settled |\n|---|---|---|---|---|---|---|\n";

const row = (record: RunRecord): string =>
  `| ${cell(record.probeId ?? "") || "—"} | ${testCell(record)} | ${sentCell(record.sent)} | ${replyCell(record)} | ` +
  `${cell(signalsOf(record)) || "—"} | ${timeCell(record.firstReplyMs)} | ${timeCell(record.totalMs)} |\n`;

const totals = (tally: Tally): string => {
  const { probes, replied, timedOut, assertions, latencyMs } = tally.stats();
  return [
    `**${probes}** ${probes === 1 ? "probe" : "probes"}`,
    `**${replied}** replied`,
    `**${timedOut}** timed out`,
    assertions && `**${assertions.passed}/${assertions.graded}** assertions passed`,
    latencyMs && `first reply: mean **${seconds(mean(tally.latencies))}**, max **${seconds(latencyMs.max)}**`,
  ]
    .filter(Boolean)
    .join(" · ");
};

const rank = (category: string): number => {
  const builtIn = (CATEGORIES as ReadonlyArray<string>).indexOf(category);
  if (builtIn >= 0) return builtIn;
  return CATEGORIES.length + (category === UNCATEGORIZED ? 1 : 0);
};

/** Reads all the records, and then gives the Markdown. */
export const reportOf = Effect.fnUntraced(function* (
  records: Stream.Stream<RunRecord, UsageError>,
  spool: Spool,
): Effect.fn.Return<LongText, UsageError> {
  const tally = new Tally();
  yield* Stream.runForEachArray(records, (batch) => {
    const rows = new Map<string, string>();
    for (const record of batch) {
      tally.add(record);
      rows.set(categoryOf(record), (rows.get(categoryOf(record)) ?? "") + row(record));
    }
    return Effect.forEach(rows, ([category, text]) => spool.add(category, text), { discard: true });
  });
  const tables = Stream.fromIterable([...tally.categories.keys()].sort((a, b) => rank(a) - rank(b))).pipe(
    Stream.flatMap((category) =>
      Stream.concat(Stream.make(`\n## ${cell(category)}\n\n${HEADER}`), spool.read(category)),
    ),
  );
  return Stream.concat(Stream.make(`# Bot probe report\n\n${totals(tally)}\n`), tables);
});
