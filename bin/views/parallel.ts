import type { Kept } from "../../services/Copies.ts";
import { NOTHING_SPENT } from "../../src/loop/budget.ts";
import type { JobEnd } from "../../src/parallel/job.ts";
import type { Tally } from "../../src/parallel/tally.ts";
import { totalSpent } from "../../src/parallel/tally.ts";
import { formatUsage } from "../../src/report/format.ts";
import { oneLine } from "../../src/text/clip.ts";
import { jsonLine } from "../../src/text/json.ts";
import { printable } from "../../src/text/printable.ts";
import { plural } from "../../src/text/words.ts";
import type { Painter } from "../output.ts";
import type { TaskError } from "../wiring/task.ts";
import { endLine, keptLines } from "./jobs.ts";
import { findingLine } from "./progress.ts";

export interface TaskReport extends Partial<Tally> {
  readonly number: number;
  readonly task: string;
  readonly end: JobEnd<TaskError>;
  readonly kept?: Kept | undefined;
  readonly reply?: string | undefined;
}

const detailsOf = ({ end, kept, reply }: TaskReport, style: Painter): ReadonlyArray<string> => [
  ...(reply && end.outcome === "satisfied" ? [printable(reply).trim()] : [endLine(end, style)]),
  ...(end.run?.verdict.findings ?? []).map((finding) => findingLine(finding, style)),
  ...(kept ? keptLines(kept) : []),
];

export const parallelSummary = (reports: ReadonlyArray<TaskReport>, style: Painter): string => {
  const succeeded = reports.filter(({ end }) => end.outcome === "satisfied").length;
  const { tokens } = totalSpent(reports.flatMap(({ spent }) => spent ?? []));
  return [
    ...reports.flatMap((report) => [
      "",
      style("bold", `[parallel-${report.number}] ${oneLine(printable(report.task), 100)}`),
      detailsOf(report, style)
        .join("\n")
        .replace(/^(?=.)/gm, "  "),
    ]),
    "",
    `${succeeded} of ${plural(reports.length, "task")} succeeded, with ${formatUsage(tokens)}.`,
  ].join("\n");
};

export const parallelJson = (reports: ReadonlyArray<TaskReport>): string =>
  jsonLine({
    version: 1,
    tasks: reports.map(({ number, task, end, kept, reply, session, spent = NOTHING_SPENT }) => ({
      number,
      task,
      outcome: end.outcome,
      reason: end.reason,
      reply,
      findings: end.run?.verdict.findings,
      ...kept,
      session,
      ...spent,
    })),
  });
