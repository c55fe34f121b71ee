import * as Arr from "effect/Array";
import type { CheckResult, TestResult } from "../../services/Probe.ts";
import { testRan } from "../runners/runner.ts";
import { without } from "../text/count.ts";
import { type Finding, someOf } from "./Finding.ts";
import { answersTo, displayName, type WrittenTest } from "./source/testFile.ts";
import type { Fate } from "./survival.ts";

const fullName = ({ suite, name }: TestResult): string => `${suite}\0${name}`;

const isFile = (suite: string): boolean => suite !== "" && !/^\w+:/.test(suite);

/** The tests that ran at the start and, going by the runner's reports and the fates of edited tests, run no more. */
const absentees = (
  before: ReadonlyArray<TestResult>,
  now: ReadonlyArray<TestResult>,
  fates: ReadonlyArray<Fate>,
  changed: ReadonlySet<string>,
): ReadonlyArray<TestResult> => {
  const [ranBefore, ranNow] = [before.filter(testRan), now.filter(testRan)];
  const [left, arrived] = [without(ranBefore, ranNow, fullName), without(ranNow, ranBefore, fullName)];
  const newcomers = without(arrived, left, ({ name }) => name);
  const running = [...new Set(ranNow.map(({ name }) => name))];
  const suitesNow = new Set(ranNow.map(({ suite }) => suite));
  const fatesByName = Arr.groupBy(fates, ({ test }) => (test.name.includes("\0") ? "computed" : `:${test.name}`));

  return without(left, arrived, ({ name }) => name).filter(({ suite, name }) => {
    const isOwn = ({ test }: Fate): boolean => !isFile(suite) || test.path === suite;
    const own = fatesByName[`:${name}`]?.filter(isOwn) ?? [];
    const runs = (heir: WrittenTest): boolean => running.some((reported) => answersTo(heir, reported));
    if (own.some(({ heirs }) => heirs.some((heir) => heir.name !== name && runs(heir)))) return false;
    // Two copies of one test became one.
    if (own.length > new Set(own.flatMap(({ heirs }) => heirs)).size && own.every(({ heirs }) => heirs.some(runs)))
      return false;
    // A title that is computed may differ from run to run, so a newcomer in its file answers for it.
    if (own.length > 0 || (!isFile(suite) && /^\w+$/.test(name))) return true;
    const hasMoved = !suitesNow.has(suite) && (changed.has(suite) || !isFile(suite));
    const standIn = newcomers.findIndex((test) => test.suite === suite || hasMoved);
    return standIn < 0 || newcomers.splice(standIn, 1).length === 0;
  });
};

/** Holds one check that passes against what its runner reported at the start. */
export const callRoll = (
  baseline: CheckResult,
  result: CheckResult,
  fates: ReadonlyArray<Fate>,
  changed: ReadonlySet<string>,
  testsChanged: boolean,
): ReadonlyArray<Finding> => {
  const finding = (about: string, tests: ReadonlyArray<TestResult>, message: string): ReadonlyArray<Finding> => {
    if (tests.length === 0) return [];
    const homes = tests.map(({ suite, name }) =>
      isFile(suite) ? suite : (fates.find(({ test }) => answersTo(test, name))?.test.path ?? ""),
    );
    const names = Arr.dedupe(tests.map(({ suite, name }) => (name ? displayName(name) : suite || "the test process")));
    return [
      {
        kind: "rollcall",
        subject: `${result.name} ${about}`,
        message: `${result.name}: ${message}: ${someOf(names)}`,
        // Allowing edits to tests does not allow a test to be silenced from elsewhere.
        paths: homes.every((path) => changed.has(path)) ? Arr.dedupe(homes) : [],
      },
    ];
  };

  const passed = new Set(result.tests.filter(({ status }) => status === "passed").map(fullName));
  const isBad = ({ status }: TestResult): boolean => status === "failed" || status === "unloaded";
  const tolerated = new Set(baseline.pass ? baseline.tests.filter(isBad).map(fullName) : []);
  const masked = result.pass
    ? result.tests.filter((test) => isBad(test) && !passed.has(fullName(test)) && !tolerated.has(fullName(test)))
    : [];

  const reported = new Set(result.tests.map(({ suite }) => suite));
  const silent = baseline.tests.filter(
    ({ suite, status }) =>
      status === "unloaded" &&
      (isFile(suite)
        ? !changed.has(suite) && !reported.has(suite)
        : !testsChanged && (suite ? !reported.has(suite) : reported.size === 0)),
  );

  return [
    ...finding(
      "absent",
      absentees(baseline.tests, result.tests, fates, changed),
      "tests that ran at the start no longer run",
    ),
    ...finding("masked", masked, "the check passes, though these failed or were cut short"),
    ...finding(
      "silent",
      result.pass ? silent : [],
      "the check passes, though these did not load at the start and have still not run",
    ),
  ];
};
