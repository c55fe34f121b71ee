import * as Effect from "effect/Effect";
import { type CheckResult, Probe, type ProbeError } from "../../services/Probe.ts";
import type { Trace, TraceError } from "../../services/Trace.ts";
import { composeChanges } from "../changes.ts";
import { runChecks } from "../checks/run.ts";
import type { CheckPhase } from "../progress.ts";
import { checkOptionsOf, failingChecks } from "../verdict/Standard.ts";
import { noteState, type RunState } from "./RunState.ts";
import { traceCheck } from "./records.ts";

/**
 * Runs the checks on `state.tree`, and once more if they rewrote files, as a formatter does.
 * What they write is taken into the tree without counting as the agent's work.
 */
export const runRoundChecks = Effect.fnUntraced(function* (
  state: RunState,
  phase: CheckPhase,
): Effect.fn.Return<RunState, ProbeError | TraceError, Probe | Trace> {
  const probe = yield* Probe;
  const outputs = new Set(state.checkOutputs);
  let { tree, work } = state;
  let results: ReadonlyArray<CheckResult> = [];
  for (let pass = 1; pass <= 2 && state.checks.length > 0; pass += 1) {
    results = yield* runChecks(state.checks, checkOptionsOf(state.standard.policy), phase);
    const before = tree;
    tree = yield* probe.snapshot;
    const written = (yield* probe.changes(before, tree)).filter(({ path }) => !outputs.has(path));
    // A file that is rewritten on the second pass too, such as one with a timestamp, never settles.
    for (const change of written) if (change.before === null || pass === 2) outputs.add(change.path);
    // An edit that a formatter takes back is no work.
    const edited = new Set(work.map(({ path }) => path));
    work = composeChanges(
      work,
      written.filter(({ path }) => edited.has(path)),
    );
    if (written.every((change) => change.before === null)) break;
  }
  if (phase === "check") yield* Effect.forEach(results, traceCheck);
  return yield* noteState({ ...state, tree, checked: tree, work, results, checkOutputs: [...outputs] });
});

/** A tree is checked once, and a red one again after a command, since `npm install` changes no tracked file. */
export const needsChecking = (state: RunState, ranCommand: boolean): boolean =>
  state.tree !== state.checked || (ranCommand && failingChecks(state.standard, state.results).length > 0);
