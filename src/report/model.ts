import type { CheckResult } from "../../services/Probe.ts";
import type { RoundSummary, RunState } from "../loop/RunState.ts";
import { clip, oneLine } from "../text/clip.ts";
import { plural } from "../text/words.ts";
import type { Finding } from "../verdict/Finding.ts";
import { changeMark, formatDuration, formatResult, formatTests, formatUsage } from "./format.ts";

export interface Table {
  readonly title: string;
  readonly columns: ReadonlyArray<string>;
  readonly rows: ReadonlyArray<ReadonlyArray<string>>;
}

/** A run's evidence as plain text, for each form of the report to escape in its own way. */
export interface Report {
  readonly outcome: string;
  readonly reason: string;
  readonly task: string;
  readonly facts: ReadonlyArray<readonly [string, string]>;
  readonly findings: ReadonlyArray<Finding>;
  readonly notes: ReadonlyArray<string>;
  readonly tables: ReadonlyArray<Table>;
  readonly diff: string;
}

const MOST_ROWS = 200;

const capped = ({ rows, ...table }: Table): Table => ({
  ...table,
  rows:
    rows.length > MOST_ROWS
      ? [
          ...rows.slice(0, MOST_ROWS),
          table.columns.map((_, at) => (at === 0 ? `and ${rows.length - MOST_ROWS} more` : "")),
        ]
      : rows,
});

const describe = (result: CheckResult | undefined): string =>
  result
    ? [formatResult(result), formatTests(result) && `(${formatTests(result)})`].filter(Boolean).join(" ")
    : "not run";

/** The tests whose result differs from the start. A hidden check's stay hidden. */
const changedTests = ({ standard, results }: RunState): Table["rows"] => {
  const statuses = (all: ReadonlyArray<CheckResult>): Map<string, string> =>
    new Map(
      all
        .flatMap(({ command, tests }) => (command === "" ? [] : tests))
        .filter(({ name }) => name !== "")
        // Of two tests with one name, a failure is the one to show.
        .sort((a, b) => Number(a.status === "failed") - Number(b.status === "failed"))
        .map(({ suite, name, status }) => [`${name}\0${suite.replace(/^\w+:/, "")}`, status]),
    );
  const [before, after] = [statuses(standard.baseline), statuses(results)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((key) => before.get(key) !== after.get(key))
    .map((key) => [...key.split("\0"), before.get(key) ?? "absent", after.get(key) ?? "absent"]);
};

const roundRow = (round: RoundSummary): ReadonlyArray<string> => [
  `${round.round}`,
  round.kind,
  round.checksFailed.length > 0
    ? `failed: ${round.checksFailed.join(", ")}`
    : round.checksRun.length > 0
      ? "passed"
      : "none",
  round.findings.map(({ message, waivedBy }) => oneLine(message, 200) + (waivedBy ? " (waived)" : "")).join("; ") ||
    "none",
  round.audit
    ? `${round.audit.done.length} done, ${round.audit.todo.length + (round.audit.blocked?.length ?? 0)} open`
    : "none",
  `${formatDuration(round.elapsedMs)}, ${formatUsage(round.tokens)}`,
];

export const buildReport = (id: string, run: RunState, diff: string): Report => {
  const { standard, results, spent, verdict } = run;
  const { input, output, cacheRead, cacheWrite, cost } = spent.tokens;
  const tables: ReadonlyArray<Table> = [
    {
      title: "Checks",
      columns: ["Check", "Command", "Before", "After"],
      rows: results.map((result) => [
        result.name,
        result.command || "hidden",
        describe(standard.baseline.find(({ name }) => name === result.name)),
        describe(result),
      ]),
    },
    { title: "Tests that changed", columns: ["Test", "In", "Before", "After"], rows: changedTests(run) },
    {
      title: "Rounds",
      columns: ["Round", "Prompt", "Checks", "Findings", "Audit", "Spent so far"],
      rows: run.rounds.map(roundRow),
    },
    {
      title: "Files",
      columns: ["File", "Change"],
      rows: run.work.map((change) => [change.path, { A: "added", D: "deleted", M: "modified" }[changeMark(change)]]),
    },
  ];
  return {
    ...(run.conclusion ?? { outcome: "unfinished", reason: "the run is still going, failed or was killed" }),
    task: clip(run.task.objective, { head: 3000, tail: 500 }),
    facts: [
      ["Model", `${run.model} (${run.engine} engine)`],
      [
        "Work",
        `${plural(run.rounds.length, "round")}, ${plural(spent.steps, "step")}, ${formatDuration(run.elapsedMs)}`,
      ],
      ["Tokens", `${input} in, ${output} out, ${cacheRead} read from the cache, ${cacheWrite} written to it`],
      ["Cost", cost > 0 ? `$${cost.toFixed(4)}` : "not reported"],
      ["Run", id],
    ],
    findings: verdict.findings,
    notes: [
      ...(verdict.resat
        ? ["Tests or their settings changed, so the checks were run again with them as they were."]
        : []),
      ...verdict.gaps,
    ],
    tables: tables.filter(({ rows }) => rows.length > 0).map(capped),
    diff,
  };
};
