import type { JobResult } from "../../services/Job.ts";
import { NOTHING_SPENT } from "../loop/budget.ts";
import type { RunState } from "../loop/RunState.ts";
import { formatFinding } from "../report/format.ts";
import { clip, oneLine } from "../text/clip.ts";
import { printable } from "../text/printable.ts";

/** How a run ended, before anything is pushed. */
export const resultOf = (outcome: JobResult["outcome"], reason: string, state?: RunState): JobResult => ({
  version: 1,
  outcome,
  reason,
  delivery: null,
  rounds: state?.rounds.length ?? 0,
  ...(state?.spent ?? NOTHING_SPENT),
  findings: (state?.verdict.findings ?? []).map(formatFinding),
});

/** Work that was not accepted is kept too, under a name that nobody takes for a pass. */
export const branchFor = (branch: string, outcome: JobResult["outcome"]): string =>
  outcome === "satisfied" ? branch : `${branch}-${outcome === "blocked" ? "blocked" : "unfinished"}`;

export const commitMessage = (id: string, task: string, { outcome, reason, findings }: JobResult): string => {
  const subject = oneLine(task, 72);
  const paragraphs = [
    subject,
    subject === task ? "" : clip(task, { head: 4000, tail: 1000 }),
    [`${outcome}: ${reason}`, ...findings.map((finding) => `- ${finding}`)].join("\n"),
    `Mouser-Run: ${id}`,
  ];
  return printable(`${paragraphs.filter(Boolean).join("\n\n")}\n`);
};
