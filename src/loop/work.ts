import * as Effect from "effect/Effect";
import { type Change, Probe, type ProbeError } from "../../services/Probe.ts";
import { composeChanges } from "../changes.ts";
import { withNewChecks } from "../checks/run.ts";
import { digest } from "../text/digest.ts";
import { within } from "../text/paths.ts";
import { noteState, type RunState } from "./RunState.ts";

/** Takes a snapshot, and puts what changed since the last one down to the agent. */
export const observeWork = Effect.fnUntraced(function* (
  state: RunState,
): Effect.fn.Return<RunState, ProbeError, Probe> {
  const probe = yield* Probe;
  const tree = yield* probe.snapshot;
  const changes = yield* probe.changes(state.tree, tree);
  const outputs = new Set(state.checkOutputs);
  return yield* noteState({
    ...state,
    tree,
    work: composeChanges(
      state.work,
      changes.filter(({ path }) => !outputs.has(path)),
    ),
    checks: state.unchecked ? [] : yield* withNewChecks(state.checks, tree, changes, state.standard.policy),
  });
});

export const workDigest = (work: ReadonlyArray<Change>): string =>
  digest(
    work
      .map(({ path, after }) => `${path}\0${after?.kind}${after?.id}`)
      .sort()
      .join("\0"),
  );

/** Whether a check that failed at the start passes now. */
export const turnedGreen = ({ standard, results }: RunState): boolean =>
  results.some(({ name, pass }) => pass && standard.baseline.some((then) => then.name === name && !then.pass));

/** A change outside the workspace counts only if it turns a check green. */
export const hasWorked = (state: RunState, prefix: string): boolean =>
  state.work.some(({ path }) => within(prefix, path) !== undefined) || (state.work.length > 0 && turnedGreen(state));
