import { printable } from "../text/printable.ts";
import { explainFailures } from "./expect.ts";
import { type Probe, turnsOf } from "./probe.ts";
import type { ProbeRecord } from "./run.ts";

const xml = (text: string): string =>
  printable(text)
    .replace(/[\p{Surrogate}\ufffe\uffff]/gu, "\ufffd")
    .replace(/[<>&"\n]/g, (character) => `&#${character.charCodeAt(0)};`);

interface Case {
  readonly id: string;
  readonly category: string;
  readonly ms: number;
  readonly problem?: { readonly tag: "failure" | "error" | "skipped"; readonly message: string } | undefined;
  readonly output?: string;
}

const problemOf = (record: ProbeRecord): Case["problem"] => {
  if (record.assert?.ok === false) return { tag: "failure", message: explainFailures(record.assert).join("\n") };
  return record.assert || !record.timedOut ? undefined : { tag: "skipped", message: "no reply, and nothing expected" };
};

const render = ({ id, category, ms, problem, output }: Case): string =>
  `    <testcase name="${xml(id)}" classname="${xml(category)}" time="${ms / 1000}">` +
  (problem ? `<${problem.tag} message="${xml(problem.message)}"/>` : "") +
  (output ? `<system-out>${xml(output)}</system-out>` : "") +
  "</testcase>\n";

/** A test case for each turn. One that never ran is skipped, or is an error if `fault` ended the run. */
export const junitOf = (probes: ReadonlyArray<Probe>, records: ReadonlyArray<ProbeRecord>, fault?: string): string => {
  const ran = new Set(records.map((record) => record.probeId));
  const unrun: Case["problem"] = fault ? { tag: "error", message: fault } : { tag: "skipped", message: "not reached" };
  const cases: ReadonlyArray<Case> = [
    ...records.map((record) => ({
      id: record.probeId,
      category: record.category,
      ms: record.totalMs,
      problem: problemOf(record),
      output: record.messages.map((message) => message.text).join("\n"),
    })),
    ...probes.flatMap((probe) =>
      turnsOf(probe).flatMap(({ id }) => (ran.has(id) ? [] : { id, category: probe.category, ms: 0, problem: unrun })),
    ),
  ];
  const count = (tag: string): number => cases.filter(({ problem }) => problem?.tag === tag).length;
  const time = cases.reduce((sum, { ms }) => sum + ms, 0) / 1000;
  const totals = `tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}" skipped="${count("skipped")}" time="${time}"`;
  return (
    `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites ${totals}>\n  <testsuite name="mouser bot" ${totals}>\n` +
    `${cases.map(render).join("")}  </testsuite>\n</testsuites>\n`
  );
};
