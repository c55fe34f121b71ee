import type { Change, CheckResult } from "../../services/Probe.ts";
import {
  changeMark,
  checkRemark,
  formatDuration,
  formatResult,
  formatTests,
  formatUsage,
} from "../../src/report/format.ts";
import { verificationReason } from "../../src/report/verification.ts";
import { isResumable } from "../../src/runs/store.ts";
import { splitLines } from "../../src/text/bytes.ts";
import { oneLine } from "../../src/text/clip.ts";
import { printable } from "../../src/text/printable.ts";
import { plural } from "../../src/text/words.ts";
import type { Verdict } from "../../src/verdict/judge.ts";
import { failingChecks, type Standard } from "../../src/verdict/Standard.ts";
import type { Verification } from "../../src/verdict/verify.ts";
import type { Ending } from "../exit.ts";
import type { Painter } from "../output.ts";
import type { EndedRun } from "../wiring/task.ts";
import { findingLine } from "./progress.ts";

const FILES_SHOWN = 12;

export const section = (title: string, lines: ReadonlyArray<string>): ReadonlyArray<string> =>
  lines.flatMap(splitLines).map((line, index) => `  ${(index === 0 ? title : "").padEnd(10)}${line}`);

const headline = (ending: Ending, reason: string, style: Painter): string =>
  `${style(["bold", ending === "satisfied" ? "green" : ending === "blocked" ? "red" : "yellow"], ending)}: ${printable(reason)}`;

export const fileLines = (changes: ReadonlyArray<Change>): ReadonlyArray<string> => [
  ...changes.slice(0, FILES_SHOWN).map((change) => `${changeMark(change)} ${oneLine(printable(change.path), 200)}`),
  ...(changes.length > FILES_SHOWN ? [`and ${changes.length - FILES_SHOWN} more`] : []),
];

const evidenceLines = (
  standard: Standard,
  results: ReadonlyArray<CheckResult>,
  verdict: Verdict,
  style: Painter,
): ReadonlyArray<string> => [
  ...section(
    "Checks",
    results.map((result) => {
      const details = [formatTests(result), checkRemark(standard, result)].filter(Boolean).join("; ");
      return `${result.pass ? style("green", "✓") : style("red", "✗")} ${printable(result.name)} ${formatResult(result)}${details && ` (${details})`}`;
    }),
  ),
  ...section(
    "Findings",
    verdict.findings.map((finding) => findingLine(finding, style)),
  ),
  ...section("Note", verdict.gaps.map(printable)),
];

export const runSummary = ({ run, outcome, reason, runId }: EndedRun, style: Painter): string => {
  const stale = run.tree !== run.checked && run.results.length > 0 ? ["The last edits were not checked."] : [];
  const resumable = run.engine === "native" && isResumable(run) ? [`mouser session resume ${run.conversation}`] : [];
  return [
    "",
    headline(outcome, reason, style),
    ...section("Files", run.work.length > 0 ? fileLines(run.work) : ["none changed"]),
    ...evidenceLines(run.standard, run.results, run.verdict, style),
    ...section("Note", stale),
    ...section("Spent", [
      [
        plural(run.rounds.length, "round"),
        plural(run.spent.steps, "step"),
        formatUsage(run.spent.tokens),
        formatDuration(run.elapsedMs),
      ].join(", "),
    ]),
    ...section("Run", runId ? [runId, style("dim", ["mouser report", "mouser undo", ...resumable].join(" | "))] : []),
  ].join("\n");
};

export const verificationSummary = (verification: Verification, style: Painter): string => {
  const { outcome, standard, results, changes } = verification;
  const excerpts = failingChecks(standard, results).flatMap(({ name, excerpt }) =>
    excerpt ? ["", style("bold", printable(name)), printable(excerpt)] : [],
  );
  return [
    headline(outcome, verificationReason(verification), style),
    ...section("Files", changes.length > 0 ? fileLines(changes) : ["none changed"]),
    ...evidenceLines(standard, results, verification, style),
    ...excerpts,
  ].join("\n");
};
