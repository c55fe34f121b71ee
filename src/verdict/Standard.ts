import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import { Policy, PolicyError } from "../../services/Policy.ts";
import { Check, type CheckOptions, CheckResult, Probe, type ProbeError, Snapshot } from "../../services/Probe.ts";
import { UsageError } from "../../services/UsageError.ts";
import { checksFrom, discoveryInputs, hiddenChecks, pinChecks } from "../checks/discover.ts";
import { isAcceptable } from "../checks/excuse.ts";
import { policyFrom } from "../policy/load.ts";
import { testRan } from "../runners/runner.ts";
import { Harness, traceHarness } from "./harness.ts";

/** What a change is held to. All of it is fixed before the agent's first turn. */
export const Standard = Schema.Struct({
  /** The tree that tests, settings and rules are compared with. */
  start: Snapshot,
  policy: Policy,
  checks: Schema.Array(Check),
  baseline: Schema.Array(CheckResult),
  harness: Harness,
  allowFailing: Schema.Array(Schema.String),
  allowTestEdits: Schema.Array(Schema.String),
});
export type Standard = typeof Standard.Type;

/** What a caller may ask of a verdict, beyond the policy. */
export interface VerdictOptions {
  /** Replaces the repository's own policy. */
  readonly policy?: Policy | undefined;
  readonly hiddenChecks?: ReadonlyArray<string> | undefined;
  readonly allowFailing?: ReadonlyArray<string> | undefined;
  readonly allowTestEdits?: ReadonlyArray<string> | undefined;
  readonly requireChecks?: boolean | undefined;
}

export const checkOptionsOf = ({ verify, passEnv }: Policy, copy?: string): CheckOptions => ({
  timeoutMs: verify.timeoutSec * 1000,
  testNames: verify.testNames,
  passEnv,
  copy,
});

export const failingChecks = (
  { baseline, allowFailing }: Standard,
  results: ReadonlyArray<CheckResult>,
): ReadonlyArray<CheckResult> => results.filter((result) => !isAcceptable(result, baseline, allowFailing));

/** The checks that should run tests, and whose runner named none at the start. */
export const unnamedChecks = ({ checks, baseline }: Standard): ReadonlyArray<string> =>
  baseline
    .filter(({ name, tests }) => !tests.some(testRan) && !/^(?:build|typecheck|lint)$/.test(name))
    .filter(({ name }) => checks.some((check) => check.name === name && check.source !== "hidden"))
    .map(({ name }) => name);

/** Reads the policy and the checks from a snapshot. The baseline and the harness are still to be found. */
export const draftStandard = Effect.fnUntraced(function* (
  start: Snapshot,
  options: VerdictOptions,
): Effect.fn.Return<Standard, ProbeError | PolicyError | UsageError, Probe> {
  const probe = yield* Probe;
  const files = yield* probe.read(start, discoveryInputs(probe.prefix));
  // As UTF-16, a Definition of Done would be passed over in silence.
  const [garbled] = [...files].find(([path, text]) => /(?:^|\/)agents\.md$/i.test(path) && text.includes("\0")) ?? [];
  if (garbled) return yield* new PolicyError({ file: garbled, problem: "it is not UTF-8 text (save it as UTF-8)" });
  const own = policyFrom(files, probe.prefix);
  const placed = options.policy
    ? { policy: options.policy, folder: Result.getOrUndefined(own)?.folder ?? probe.prefix }
    : yield* Effect.fromResult(own);
  const checks = pinChecks(
    [],
    [...checksFrom(files, probe.prefix, placed), ...hiddenChecks(options.hiddenChecks ?? [], probe.prefix)],
  );
  const names = checks.map(({ name }) => name);
  const { allowFailing = [], allowTestEdits = [] } = options;

  if (options.requireChecks && checks.length === 0) {
    return yield* new UsageError({
      message: "no checks were found. Name some under verify.checks in .mouse/policy.json, or drop --require-checks.",
    });
  }
  const unknown = allowFailing.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    return yield* new UsageError({
      message: `--allow-failing: there is no check named ${unknown}. The checks are: ${names.join(", ") || "none"}`,
    });
  }
  return {
    start,
    policy: placed.policy,
    checks,
    baseline: [],
    harness: { files: [], tests: [], data: [], entries: [] },
    allowFailing,
    allowTestEdits: [...placed.policy.verify.allowTestEdits, ...allowTestEdits],
  };
});

/** What stands behind a draft's checks. It reads only the snapshot, so the checks may run meanwhile. */
export const harnessOf = ({ start, checks }: Standard): Effect.Effect<Harness, ProbeError, Probe> =>
  Probe.use((probe) => traceHarness((paths) => probe.read(start, paths), checks));
