import * as Effect from "effect/Effect";
import type { PolicyError } from "../../services/Policy.ts";
import { type Change, type Check, type CheckResult, Probe, type ProbeError } from "../../services/Probe.ts";
import type { UsageError } from "../../services/UsageError.ts";
import { runChecks, withNewChecks } from "../checks/run.ts";
import { standing } from "./Finding.ts";
import { judge, type Verdict } from "./judge.ts";
import {
  checkOptionsOf,
  draftStandard,
  failingChecks,
  harnessOf,
  type Standard,
  type VerdictOptions,
} from "./Standard.ts";

export interface Verification extends Verdict {
  readonly outcome: "satisfied" | "failing" | "blocked";
  readonly base: string;
  readonly changes: ReadonlyArray<Change>;
  readonly standard: Standard;
  readonly results: ReadonlyArray<CheckResult>;
}

/** Judges the working tree against a commit, with no model, under the policy as it was there. */
export const verify = Effect.fn("mouser.verify")(function* (
  base: string,
  options: VerdictOptions = {},
): Effect.fn.Return<Verification, ProbeError | PolicyError | UsageError, Probe> {
  const probe = yield* Probe;
  const tree = yield* probe.snapshot;
  const draft = yield* draftStandard(yield* probe.revision(base, tree), options);
  const changes = yield* probe.changes(draft.start, tree);
  const checks = yield* withNewChecks(draft.checks, tree, changes);
  const [results, harness] = yield* Effect.all(
    [runChecks(checks, checkOptionsOf(draft.policy), "check"), harnessOf(draft)],
    { concurrency: 2 },
  );

  // The baseline is for the roll call and for excuses, so it is not run where neither can apply.
  const isNeeded = ({ name }: Check): boolean =>
    draft.allowFailing.includes(name) || results.some((result) => result.name === name && result.pass);
  const inCopy = probe.scratchCopy(draft.start, new Map()).pipe(
    Effect.flatMap((copy) => runChecks(draft.checks, checkOptionsOf(draft.policy, copy), "baseline")),
    Effect.scoped,
  );
  const baseline = changes.length === 0 ? results : draft.checks.some(isNeeded) ? yield* inCopy : [];

  const standard = { ...draft, baseline, harness };
  const verdict = yield* judge(standard, tree, results);
  const outcome =
    standing(verdict.findings).length > 0
      ? "blocked"
      : failingChecks(standard, results).length > 0
        ? "failing"
        : "satisfied";
  return { ...verdict, outcome, base, changes, standard, results };
});
