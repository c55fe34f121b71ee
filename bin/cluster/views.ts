import type { JobStatus } from "../../services/JobStore.ts";
import type { TraceRecord } from "../../services/Trace.ts";
import type { EndedJob } from "../../src/cluster/runs.ts";
import { formatTime, formatUsage } from "../../src/report/format.ts";
import { oneLine } from "../../src/text/clip.ts";
import { printable } from "../../src/text/printable.ts";
import { plural } from "../../src/text/words.ts";
import { section } from "../views/summary.ts";

export const stateOf = ({ result, worker }: JobStatus): string => result?.outcome ?? (worker ? "running" : "queued");

/** `branch` and `commit` are those that were pushed. */
export const jobJson = (status: JobStatus): Record<string, unknown> => {
  const { job, result, worker, attempts, submittedAt } = status;
  const { outcome = null, reason = null, rounds, steps, tokens, findings, delivery } = result ?? {};
  return {
    version: 1,
    id: job.id,
    state: stateOf(status),
    task: job.task,
    repo: job.repo,
    submittedAt: formatTime(submittedAt),
    worker,
    attempts,
    branch: delivery?.branch ?? null,
    commit: delivery?.commit ?? null,
    ...{ outcome, reason, rounds, steps, tokens, findings },
  };
};

export const jobRow = (status: JobStatus): string =>
  [
    status.job.id,
    formatTime(status.submittedAt),
    stateOf(status).padEnd(12),
    oneLine(printable(status.job.task), 60),
  ].join("  ");

export const endingLine = ({ job, result }: EndedJob): string =>
  printable(
    [job.id, result.outcome.padEnd(12), result.delivery?.branch ?? "-", oneLine(result.reason, 2000)].join("  "),
  );

const describe = (record: TraceRecord): string => {
  switch (record.type) {
    case "mouse.start":
      return record.model;
    case "mouse.attempt":
      return record.error ?? `attempt ${record.attempt}`;
    case "mouse.turn":
      return plural(record.steps, "step");
    case "mouse.event":
      return record.event.type === "notice" ? record.event.message : `${record.event.name}: ${record.event.conclusion}`;
    case "mouse.round":
      return `${record.round} (${record.kind}): ${record.changed ? "changed" : "no change"}, ${record.checksFailed.join(", ") || "no check"} failing`;
    case "mouse.done":
      return record.outcome;
    case "mouse.error":
      return record.error;
  }
};

export const jobDetails = (status: JobStatus, trace: ReadonlyArray<TraceRecord>): string => {
  const { job, result, worker, attempts } = status;
  const retaken = attempts > 1 ? ` (attempt ${attempts})` : "";
  const sections = [
    ...section("Run", [job.id]),
    ...section("Task", [job.task]),
    ...section("Repo", [job.ref ? `${job.repo} at ${job.ref}` : job.repo]),
    ...section("Queued", [formatTime(status.submittedAt)]),
    ...section("Worker", worker ? [worker + retaken] : []),
    ...section("Branch", result?.delivery ? [`${result.delivery.branch} at ${result.delivery.commit}`] : []),
    ...section("Findings", result?.findings ?? []),
    ...section(
      "Spent",
      result
        ? [`${plural(result.rounds, "round")}, ${plural(result.steps, "step")}, ${formatUsage(result.tokens)}`]
        : [],
    ),
    ...section(
      "Trace",
      trace.map((record) => `${formatTime(record.ts)}  ${record.type.padEnd(13)}  ${oneLine(describe(record), 300)}`),
    ),
  ];
  return printable([result ? `${result.outcome}: ${result.reason}` : stateOf(status), ...sections].join("\n"));
};
