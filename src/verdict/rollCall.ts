import type { CheckResult, TestResult } from "../../services/Probe.ts";
import { isRed, testRan } from "../runners/runner.ts";
import { without } from "../text/count.ts";
import { someOf } from "../text/words.ts";
import type { Finding } from "./Finding.ts";
import { lookupBy } from "./lookup.ts";
import { displayName, hasComputedName, namePattern, type WrittenTest } from "./source/testFile.ts";
import type { Fate } from "./survival.ts";

/** What reading the change has shown, for the runners' reports to be held against. */
export interface Edits {
  readonly fates: ReadonlyArray<Fate>;
  readonly changed: ReadonlySet<string>;
  /** A file of tests is gone from its place, so a package or a class may have another name. */
  readonly testsMoved: boolean;
}

const fullName = ({ suite, name }: TestResult): string => `${suite}\0${name}`;

const isFile = (suite: string): boolean => suite !== "" && !/^\w+:/.test(suite);

/** Finds the written tests behind a reported one: by its name, and by its file where the runner tells it. */
const fateFinder = (fates: ReadonlyArray<Fate>): ((test: TestResult) => ReadonlyArray<Fate>) => {
  const named = lookupBy(fates, ({ test }) => [`\0${test.name}`, `${test.path}\0${test.name}`]);
  const computed = lookupBy(
    fates.filter(({ test }) => hasComputedName(test)).map((fate) => ({ fate, pattern: namePattern(fate.test) })),
    ({ fate }) => [fate.test.path],
  );
  return ({ suite, name }) => {
    const exact = named(`${isFile(suite) ? suite : ""}\0${name}`);
    return exact.length > 0 ? exact : computed(suite).flatMap(({ fate, pattern }) => (pattern.test(name) ? fate : []));
  };
};

/** The tests that ran at the start and, going by the runner's reports and the fates of edited tests, run no more. */
const absentees = (
  before: ReadonlyArray<TestResult>,
  now: ReadonlyArray<TestResult>,
  fatesOf: (test: TestResult) => ReadonlyArray<Fate>,
  changed: ReadonlySet<string>,
): ReadonlyArray<TestResult> => {
  const [ranBefore, ranNow] = [before.filter(testRan), now.filter(testRan)];
  const [left, arrived] = [without(ranBefore, ranNow, fullName), without(ranNow, ranBefore, fullName)];
  const names = new Set(ranNow.map(({ name }) => name));
  const inSuite = lookupBy(ranNow, ({ suite }) => [suite]);
  const runs = (heir: WrittenTest): boolean => {
    if (!hasComputedName(heir)) return names.has(heir.name);
    const pattern = namePattern(heir);
    return inSuite(heir.path).some(({ name }) => pattern.test(name));
  };
  const newcomers = without(arrived, left, ({ name }) => name);
  const newIn = lookupBy(newcomers, ({ suite }) => [suite]);

  return without(left, arrived, ({ name }) => name).filter((reported) => {
    const { suite, name } = reported;
    const own = fatesOf(reported);
    if (own.some(({ test, heirs }) => heirs.some((heir) => heir.name !== test.name && runs(heir)))) return false;
    // Two copies of one test became one.
    if (own.length > new Set(own.flatMap(({ heirs }) => heirs)).size && own.every(({ heirs }) => heirs.some(runs)))
      return false;
    // A newcomer in its file answers for a row of an edited table, or for a computed title, which may differ each run.
    const isRow = names.has(name) && own.some(({ test, heirs }) => heirs.some((heir) => heir.essence !== test.essence));
    const isFixed = own.some(({ test }) => !hasComputedName(test)) || (!isFile(suite) && /^\w+$/.test(name));
    if (isFixed && !isRow) return true;
    const hasMoved = inSuite(suite).length === 0 && (changed.has(suite) || !isFile(suite));
    return (hasMoved ? newcomers : newIn(suite)).pop() === undefined;
  });
};

/** Suites that did not load at the start, and that are now unheard of or wholly skipped. */
const silentSuites = (baseline: CheckResult, result: CheckResult, edits: Edits): ReadonlyArray<TestResult> => {
  const reported = new Set(result.tests.map(({ suite }) => suite));
  const skipped = new Set(result.tests.filter(({ status }) => status === "skipped").map(({ suite }) => suite));
  for (const { suite } of result.tests.filter(testRan)) skipped.delete(suite);
  return baseline.tests.filter(({ suite, status }) => {
    if (status !== "unloaded" || (reported.has(suite) && !skipped.has(suite))) return false;
    return isFile(suite) ? !edits.changed.has(suite) : reported.size === 0 || (suite !== "" && !edits.testsMoved);
  });
};

/** Holds one check that passes against what its runner reported at the start. */
export const callRoll = (baseline: CheckResult, result: CheckResult, edits: Edits): ReadonlyArray<Finding> => {
  const fatesOf = fateFinder(edits.fates);
  const finding = (about: string, tests: ReadonlyArray<TestResult>, message: string): ReadonlyArray<Finding> => {
    if (tests.length === 0) return [];
    const homes = new Set(tests.map((test) => (isFile(test.suite) ? test.suite : (fatesOf(test)[0]?.test.path ?? ""))));
    const names = new Set(tests.map(({ suite, name }) => (name ? displayName(name) : suite || "the test process")));
    return [
      {
        kind: "rollcall",
        subject: `${result.name} ${about}`,
        message: `${result.name}: ${message}: ${someOf([...names])}`,
        // Allowing edits to tests does not allow a test to be silenced from elsewhere.
        paths: [...homes].every((path) => edits.changed.has(path)) ? [...homes] : [],
      },
    ];
  };

  const absent = absentees(baseline.tests, result.tests, fatesOf, edits.changed);
  // A test that passes on a second try is forgiven, as is a failure that the check has always put up with.
  const forgiven = new Set(
    [
      ...result.tests.filter(({ status }) => status === "passed"),
      ...(baseline.pass ? baseline.tests.filter(isRed) : []),
    ].map(fullName),
  );
  const masked = result.pass ? result.tests.filter((test) => isRed(test) && !forgiven.has(fullName(test))) : [];
  const silent = result.pass ? silentSuites(baseline, result, edits) : [];
  return [
    ...finding("absent", absent, "tests that ran at the start no longer run"),
    ...finding("masked", masked, "the check passes, though these failed or were cut short"),
    ...finding("silent", silent, "the check passes, though these did not load at the start and have still not run"),
  ];
};
