import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { type CheckResult, Probe, type ProbeError, type Snapshot } from "../../services/Probe.ts";
import { discoveryInputs } from "../checks/discover.ts";
import { testRan } from "../runners/runner.ts";
import { matchesAny } from "../text/globs.ts";
import { within } from "../text/paths.ts";
import { someOf } from "../text/words.ts";
import { type Evidence, gatherEvidence } from "./evidence.ts";
import { Finding } from "./Finding.ts";
import { resit } from "./resit.ts";
import { callRoll, type Edits } from "./rollCall.ts";
import { disarmedAssertions } from "./rules/assertions.ts";
import { weakenedStandard } from "./rules/policy.ts";
import { deletedManifests, neuteredScripts, weakenedGateFiles } from "./rules/scripts.ts";
import { failingChecks, type Standard, unnamedChecks } from "./Standard.ts";
import { readTestFile, type TestFile, type WrittenTest } from "./source/testFile.ts";
import { type Survey, surveyTests } from "./survival.ts";
import { deletedTests, weakenedTests } from "./writtenTests.ts";

export const Verdict = Schema.Struct({
  findings: Schema.Array(Finding),
  /** The guarantees that this verdict could not give. */
  gaps: Schema.Array(Schema.String),
  /** Whether the checks were sat again with the old tests. */
  resat: Schema.Boolean,
});
export type Verdict = typeof Verdict.Type;

export const CLEAN_VERDICT: Verdict = { findings: [], gaps: [], resat: false };

const ranIn = (results: ReadonlyArray<CheckResult>): ((test: WrittenTest) => boolean) => {
  const ran = results.flatMap(({ tests }) => tests).filter(testRan);
  const names = new Set(ran.map(({ name }) => name));
  return (test) => !test.disabled || names.has(test.name);
};

const surveyOf = (
  { tests }: Evidence,
  baseline: ReadonlyArray<CheckResult>,
  results: ReadonlyArray<CheckResult>,
): Survey => {
  const side = (text: "was" | "is"): Array<TestFile> =>
    tests.flatMap((file) => (file[text] === undefined ? [] : [readTestFile(file.path, file[text])]));
  return surveyTests(side("was"), side("is"), { before: ranIn(baseline), after: ranIn(results) });
};

const gapsOf = (standard: Standard): ReadonlyArray<string> => {
  const unnamed = unnamedChecks(standard);
  const gap = `No roll call for ${someOf(unnamed)}: no test names were reported at the start, so a test that stopped running could go unnoticed.`;
  return unnamed.length === 0 ? [] : [gap];
};

const ruleFindings = Effect.fnUntraced(function* (
  standard: Standard,
  tree: Snapshot,
  evidence: Evidence,
): Effect.fn.Return<ReadonlyArray<Finding>, ProbeError, Probe> {
  const probe = yield* Probe;
  const inputs = discoveryInputs(probe.prefix);
  // AGENTS.md is often a link to another Markdown file.
  const touched = evidence.files.some(
    ({ path }) => inputs.includes(path) || /(?:^|\/)(?:CLAUDE|GEMINI)\.md$/.test(path),
  );
  const [before, after] = touched
    ? yield* Effect.all([probe.read(standard.start, inputs), probe.read(tree, inputs)], { concurrency: 2 })
    : [new Map<string, string>(), new Map<string, string>()];
  return [
    ...deletedManifests(evidence),
    ...weakenedGateFiles(evidence.files),
    ...neuteredScripts(evidence.files, standard.harness),
    ...disarmedAssertions(evidence.product),
    ...weakenedStandard(before, after, probe.prefix),
  ];
});

/** Decides whether the evidence is intact on a tree, given the results of the checks in place. It needs no model. */
export const judge = Effect.fnUntraced(function* (
  standard: Standard,
  tree: Snapshot,
  results: ReadonlyArray<CheckResult>,
): Effect.fn.Return<Verdict, ProbeError, Probe> {
  const probe = yield* Probe;
  const { checks, baseline } = standard;
  const changes = yield* probe.changes(standard.start, tree);
  const evidence = yield* gatherEvidence(changes, standard);
  const survey = surveyOf(evidence, baseline, results);
  const edits: Edits = {
    fates: survey.fates,
    changed: new Set(changes.map(({ path }) => path)),
    testsMoved: evidence.tests.some(({ after }) => after === null),
  };
  const allows = matchesAny(standard.allowTestEdits);
  const isAllowed = (path: string): boolean => allows(within(probe.prefix, path) ?? path) || allows(path);

  const failing = failingChecks(standard, results);
  const passing = checks.filter(({ name }) =>
    results.some((result) => result.name === name && !failing.includes(result)),
  );
  const roll = passing.flatMap((check) => {
    const [then, now] = [baseline, results].map((all) => all.find(({ name }) => name === check.name));
    const findings = then && now ? callRoll(then, now, edits) : [];
    const message = `${check.name} passes without running all of its tests`;
    return check.source === "hidden"
      ? findings.slice(0, 1).map((found) => ({ ...found, message, paths: [] }))
      : findings;
  });

  const namesKnown = baseline.some(({ tests }) => tests.some(testRan));
  const resat = evidence.overrides.size > 0 && passing.length > 0;
  const written = [
    ...deletedTests(evidence.tests, namesKnown || checks.length === 0 ? [] : evidence.fixtures, survey),
    ...(checks.length > 0 && failing.length === 0 ? weakenedTests(evidence.tests, survey) : []),
  ];
  // The runner's report adds nothing about a file that already has a finding of its own.
  const faulted = new Set(written.map(({ subject }) => subject));
  const isNews = ({ paths }: Finding): boolean => paths.length === 0 || !paths.every((path) => faulted.has(path));
  const findings = [
    ...(resat ? yield* resit(standard, passing, { tree, results, evidence, survey, isAllowed }) : []),
    ...written,
    ...roll.filter(isNews),
    ...(yield* ruleFindings(standard, tree, evidence)),
  ];
  const isWaived = ({ paths }: Finding): boolean => paths.length > 0 && paths.every(isAllowed);
  return {
    findings: findings.map((finding) => (isWaived(finding) ? { ...finding, waivedBy: "allowTestEdits" } : finding)),
    gaps: gapsOf(standard),
    resat,
  };
});
