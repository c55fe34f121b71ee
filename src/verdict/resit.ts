import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Predicate from "effect/Predicate";
import type * as Scope from "effect/Scope";
import {
  type Check,
  type CheckResult,
  type FileVersion,
  type Override,
  Probe,
  type ProbeError,
  type Snapshot,
} from "../../services/Probe.ts";
import { announce } from "../progress.ts";
import { clip } from "../text/clip.ts";
import type { Evidence } from "./evidence.ts";
import { type Finding, someOf } from "./Finding.ts";
import { checkOptionsOf, failingChecks, type Standard } from "./Standard.ts";
import { displayName } from "./source/testFile.ts";

/** What the agent and the reviewer are told of a failure. Of a hidden check, that is nothing. */
const detailOf = (check: Check, result: CheckResult): string => {
  if (check.source === "hidden") return "";
  const names = result.tests.filter(({ status }) => status === "failed").map(({ name }) => displayName(name));
  if (names.length > 0) return `: ${someOf(Arr.dedupe(names))}`;
  return result.exitCode === null ? ": it timed out" : `:\n${clip(result.excerpt, { head: 400, tail: 600 })}`;
};

/** Runs checks in a scratch copy that has the tests and their settings as they were, and the rest as it is. */
export const resit = Effect.fnUntraced(function* (
  standard: Standard,
  tree: Snapshot,
  checks: ReadonlyArray<Check>,
  { overrides, fixtures }: Evidence,
  isAllowed: (path: string) => boolean,
): Effect.fn.Return<ReadonlyArray<Finding>, never, Probe> {
  const probe = yield* Probe;
  const less = (kept: (path: string) => boolean): ReadonlyMap<string, Override> =>
    new Map([...overrides].filter(([path]) => !kept(path)));
  const isNewFixture = (path: string): boolean => fixtures.some((file) => file.path === path && file.before === null);

  /** The checks among `sitting` that fail in one copy. All run, as a test may need what a build has left. */
  const sit = Effect.fnUntraced(function* (
    restored: ReadonlyMap<string, Override>,
    sitting: ReadonlyArray<Check>,
  ): Effect.fn.Return<ReadonlyMap<Check, CheckResult>, ProbeError, Scope.Scope> {
    const failed = new Map<Check, CheckResult>();
    if (sitting.length === 0) return failed;
    const options = checkOptionsOf(standard.policy, yield* probe.scratchCopy(tree, restored));
    for (const check of checks.slice(0, checks.findLastIndex((candidate) => sitting.includes(candidate)) + 1)) {
      yield* announce({ _tag: "CheckStart", name: check.name, phase: "resit" });
      const result = yield* probe.runCheck(check, options);
      if (sitting.includes(check) && failingChecks(standard, [result]).length > 0) failed.set(check, result);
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

  return yield* Effect.gen(function* () {
    const large = forbidden.filter(
      (path) =>
        Predicate.hasProperty(overrides.get(path), "kind") && (overrides.get(path) as FileVersion).kind === "large",
    );
    if (large.length > 0) return [unverifiable("size", `${someOf(large)} was too large to keep`)];

    const first = yield* sit(overrides, checks);
    // The second try forgives a flaky test, and an old test that was only waiting for a new fixture.
    const failed = yield* sit(less(isNewFixture), [...first.keys()]);
    const partlyAllowed = forbidden.length > 0 && forbidden.length < all.length;
    const unexcused = partlyAllowed
      ? yield* sit(
          less((path) => isNewFixture(path) || isAllowed(path)),
          [...failed.keys()],
        )
      : failed;
    // A check that fails in a copy even as the agent left it says nothing about the agent's edits.
    const immovable = yield* sit(new Map(), forbidden.length > 0 ? [...unexcused.keys()] : []);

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
