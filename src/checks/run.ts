import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import type { Policy } from "../../services/Policy.ts";
import {
  type Change,
  type Check,
  type CheckOptions,
  type CheckResult,
  Probe,
  type ProbeError,
  type Snapshot,
} from "../../services/Probe.ts";
import { policyFrom } from "../policy/load.ts";
import { announce, type CheckPhase } from "../progress.ts";
import { checksFrom, discoveryInputs, pinChecks } from "./discover.ts";

export const runCheck = Effect.fnUntraced(function* (
  check: Check,
  options: CheckOptions,
  phase: CheckPhase,
): Effect.fn.Return<CheckResult, ProbeError, Probe> {
  yield* announce({ _tag: "CheckStart", name: check.name, phase });
  const full = yield* (yield* Probe)
    .runCheck(check, options)
    .pipe(Effect.withSpan("mouser.check", { attributes: { name: check.name, phase } }));
  // What a hidden check is and what it printed go no further than here.
  const result = check.source === "hidden" ? { ...full, command: "", excerpt: "" } : full;
  yield* announce({ _tag: "CheckEnd", result, phase });
  return result;
});

/** Runs checks one after another, since they may share a build folder or a port. */
export const runChecks = (
  checks: ReadonlyArray<Check>,
  options: CheckOptions,
  phase: CheckPhase,
): Effect.Effect<ReadonlyArray<CheckResult>, ProbeError, Probe> =>
  Effect.forEach(checks, (check) => runCheck(check, options, phase));

/** The pinned checks, and those that a tree has gained. */
export const withNewChecks = Effect.fnUntraced(function* (
  pinned: ReadonlyArray<Check>,
  tree: Snapshot,
  changes: ReadonlyArray<Change>,
  policy?: Policy,
): Effect.fn.Return<ReadonlyArray<Check>, ProbeError, Probe> {
  const probe = yield* Probe;
  const inputs = discoveryInputs(probe.prefix);
  if (!changes.some(({ path }) => inputs.includes(path))) return pinned;
  const files = yield* probe.read(tree, inputs);
  return Result.match(policyFrom(files, probe.prefix), {
    // A policy that no longer loads is a finding, and adds no check.
    onFailure: () => pinned,
    onSuccess: (own) => {
      // A list that was given at the start rules out detection for the whole run.
      const listed = own.policy.verify.checks === null && policy?.verify.checks;
      return listed ? pinned : pinChecks(pinned, checksFrom(files, probe.prefix, own));
    },
  });
});
