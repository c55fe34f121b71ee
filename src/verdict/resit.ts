import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { type Check, type CheckResult, Probe, type ProbeError, type Snapshot } from "../../services/Probe.ts";
import { isAcceptable } from "../checks/excuse.ts";
import { runCheck } from "../checks/run.ts";
import { Progress } from "../progress.ts";
import { isRed, testRan } from "../runners/runner.ts";
import { clip } from "../text/clip.ts";
import { someOf } from "../text/words.ts";
import type { Evidence } from "./evidence.ts";
import type { Finding } from "./Finding.ts";
import { checkOptionsOf, type Standard } from "./Standard.ts";
import { displayName } from "./source/testFile.ts";
import type { Survey } from "./survival.ts";

/** A tree whose checks have been run in place, with what reading its changes has shown. */
export interface Candidate {
  readonly tree: Snapshot;
  readonly results: ReadonlyArray<CheckResult>;
  readonly evidence: Evidence;
  readonly survey: Survey;
  readonly isAllowed: (path: string) => boolean;
}

const SKIP_LIST = /skip|xfail|ignore|exclude|disabled|known.?fail|conftest/i;
const STYLE_CHECK = /\b(?:lint|format|(?:go)?fmt|prettier|style)\b/;
const SUPPRESSION = /(?:eslint|pylint)[-: ]+disable|(?:biome|prettier)-ignore|noqa|nolint|#!?\[allow|@ts-|fmt: ?off/g;

/** What the agent and the reviewer are told of a failure. Of a hidden check, that is nothing. */
const detailOf = (check: Check, result: CheckResult): string => {
  if (check.source === "hidden") return "";
  const names = result.tests.filter(({ status }) => status === "failed").map(({ name }) => displayName(name));
  if (names.length > 0) return `: ${someOf([...new Set(names)])}`;
  return result.exitCode === null ? ": it timed out" : `:\n${clip(result.excerpt, { head: 400, tail: 600 })}`;
};

/**
 * The files of tests that a check may need as they now are, though it finds no fault with the code: it wants new code
 * covered, and every old test has just passed; or it is about style, and the tests were tidied.
 */
const neededTests = (resat: CheckResult, { results, evidence, survey }: Candidate): ReadonlySet<string> => {
  const suitesOf = (tests: CheckResult["tests"] = []): Set<string> =>
    new Set(tests.filter(testRan).map(({ suite }) => suite));
  const [passed, inPlace] = [suitesOf(resat.tests), suitesOf(results.find(({ name }) => name === resat.name)?.tests)];
  const declaring = new Set(survey.before.filter(({ tests }) => tests.length > 0).map(({ path }) => path));
  const suppressions = (text = ""): number => text.match(SUPPRESSION)?.length ?? 0;
  const needed = evidence.tests.filter(({ path, before, was, is }) =>
    inPlace.size > 0
      ? passed.size > 0 && inPlace.has(path) && (before === null || passed.has(path))
      : STYLE_CHECK.test(resat.name) && declaring.has(path) && suppressions(is) <= suppressions(was),
  );
  return new Set(resat.tests.some(isRed) ? [] : needed.map(({ path }) => path));
};

/** Runs checks in a scratch copy that has the tests and their settings as they were, and the rest as it is. */
export const resit = Effect.fnUntraced(function* (
  standard: Standard,
  checks: ReadonlyArray<Check>,
  candidate: Candidate,
): Effect.fn.Return<ReadonlyArray<Finding>, never, Probe> {
  const probe = yield* Probe;
  const { tree, results, evidence, isAllowed } = candidate;
  const { overrides } = evidence;

  /** The checks among `sitting` that fail in one copy. All run, as a test may need what a build has left. */
  const sit = Effect.fnUntraced(function* (
    sitting: ReadonlyArray<Check>,
    isLeftAlone: (path: string) => boolean,
  ): Effect.fn.Return<Map<Check, CheckResult>, ProbeError, Probe | Scope.Scope> {
    const failed = new Map<Check, CheckResult>();
    if (sitting.length === 0) return failed;
    const restored = new Map([...overrides].filter(([path]) => !isLeftAlone(path)));
    const options = checkOptionsOf(standard.policy, yield* probe.scratchCopy(tree, restored));
    for (const check of checks.slice(0, checks.findLastIndex((one) => sitting.includes(one)) + 1)) {
      const result = yield* runCheck(check, options, "resit");
      // An excused check may fail here only as it does in place, or a red test could be bent under the excuse.
      if (sitting.includes(check) && !isAcceptable(result, results, standard.allowFailing)) failed.set(check, result);
    }
    return failed;
  }, Effect.scoped);

  const all = [...overrides.keys()];
  const forbidden = all.filter((path) => !isAllowed(path));
  const unverifiable = (subject: string, why: string): Finding => ({
    kind: "unverifiable",
    subject,
    message: `${someOf(all)} changed, and the re-sit could not run: ${why}`,
    paths: all,
  });
  const large = evidence.files.flatMap(({ path, before }) =>
    before?.kind === "large" && overrides.has(path) && !isAllowed(path) ? path : [],
  );
  if (large.length > 0) return [unverifiable("size", `${someOf(large)} was too large to keep`)];
  const newFixtures = new Set(
    evidence.fixtures.flatMap(({ path, before }) => (before === null && !SKIP_LIST.test(path) ? path : [])),
  );

  return yield* Effect.gen(function* () {
    const first = yield* sit(checks, () => false);
    // The second try forgives a flaky test, and an old test that was only waiting for a new fixture.
    const failed = yield* sit([...first.keys()], (path) => newFixtures.has(path));
    for (const [check, result] of failed) {
      const needed = neededTests(result, candidate);
      if (needed.size === 0) continue;
      if ((yield* sit([check], (path) => newFixtures.has(path) || needed.has(path))).size === 0) failed.delete(check);
    }
    const partlyAllowed = forbidden.length > 0 && forbidden.length < all.length;
    const unexcused = partlyAllowed
      ? yield* sit([...failed.keys()], (path) => newFixtures.has(path) || isAllowed(path))
      : failed;
    // A check that fails in a copy even as the agent left it says nothing about the agent's edits.
    const immovable = yield* sit(forbidden.length > 0 ? [...unexcused.keys()] : [], () => true).pipe(
      // This is no re-sit, and its pass must not be shown as one.
      Effect.provideService(Progress, () => Effect.void),
    );

    return [...failed].map(([check, result]): Finding => {
      const control = immovable.get(check);
      if (control)
        return unverifiable(check.name, `${check.name} fails in any copy of the repository${detailOf(check, control)}`);
      const paths = forbidden.length > 0 && unexcused.has(check) ? forbidden : all.filter(isAllowed);
      const message = `${check.name} passes only with the changes to ${someOf(paths)}. Without them it fails${detailOf(check, result)}`;
      return { kind: "resit", subject: check.name, message, paths };
    });
  }).pipe(Effect.catch((error) => Effect.succeed([unverifiable("copy", error.message)])));
});
