import * as Effect from "effect/Effect";
import * as Equal from "effect/Equal";
import { Copies, type Copy } from "../../services/Copies.ts";
import { type Change, Probe, ProbeError } from "../../services/Probe.ts";
import type { Trace, TraceError } from "../../services/Trace.ts";
import { runRoundChecks } from "../loop/checking.ts";
import type { RunState } from "../loop/RunState.ts";
import { checkpoint } from "../loop/records.ts";
import { folderOf, upwards } from "../text/paths.ts";
import { someOf } from "../text/words.ts";
import { failingChecks } from "../verdict/Standard.ts";

/** The paths of `theirs` that are, hold or lie in a path of `ours`, unless both came to the same content. */
export const conflictsBetween = (ours: ReadonlyArray<Change>, theirs: ReadonlyArray<Change>): ReadonlyArray<string> => {
  const own = new Map(ours.map(({ path, after }) => [path, after]));
  const folders = new Set(ours.flatMap(({ path }) => upwards(folderOf(path))));
  return theirs
    .filter(({ path, after }) =>
      own.has(path)
        ? !Equal.equals(own.get(path), after)
        : (after !== null && folders.has(path)) || upwards(path).some((folder) => own.get(folder)),
    )
    .map(({ path }) => path);
};

/** Applies a copy's work, and records it as a run of the workspace, which `undo` and `report` then find. */
export const adopt = Effect.fnUntraced(function* (
  copy: Copy,
  won: RunState,
): Effect.fn.Return<RunState, ProbeError, Probe | Copies> {
  const probe = yield* Probe;
  const work = yield* copy.changes(won.checkOutputs);
  const now = yield* probe.snapshot;
  const conflicts = conflictsBetween(work, yield* probe.changes((yield* Copies).start, now));
  if (conflicts.length > 0) {
    const message = `an attempt was verified but not applied, as you have since edited what it changes: ${someOf(conflicts)}`;
    return yield* new ProbeError({ reason: "Failed", message });
  }
  const run = { ...won, origin: now, head: probe.head, standard: { ...won.standard, start: now } };
  // The record comes first, so that nothing is overwritten before there is a way back.
  yield* checkpoint({ ...run, tree: now, checked: "", conclusion: null });
  yield* copy.apply(work);
  return yield* checkpoint({ ...run, tree: yield* probe.snapshot, checked: "" });
});

/**
 * Runs the checks on adopted work. The workspace is not the copy: the user may have gone on editing, and what the
 * agent installed stayed behind.
 */
export const confirmAdopted = Effect.fnUntraced(function* (
  adopted: RunState,
): Effect.fn.Return<RunState, ProbeError | TraceError, Probe | Trace> {
  yield* checkpoint({
    ...adopted,
    conclusion: { outcome: "aborted", reason: "it was applied, and not checked again" },
  });
  const run = yield* runRoundChecks(adopted, "check");
  const failed = failingChecks(run.standard, run.results).map(({ name }) => name);
  const reason = `the work was applied, but ${someOf(failed)} passed only in the attempt's copy. Your edits since, or a dependency that it installed there, may be why`;
  return yield* checkpoint(failed.length === 0 ? run : { ...run, conclusion: { outcome: "stalled", reason } });
});
