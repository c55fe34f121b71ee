import * as Effect from "effect/Effect";
import { type Change, Probe, type ProbeError, type Snapshot } from "../../services/Probe.ts";
import { UsageError } from "../../services/UsageError.ts";
import { isLarge } from "../changes.ts";
import { within } from "../text/paths.ts";
import { someOf } from "../text/words.ts";
import type { StoredRun, UndoRecord } from "./store.ts";

export interface Undone {
  readonly restored: ReadonlyArray<Change>;
  /** Files that were too large to store, and so stay as they are. */
  readonly skipped: ReadonlyArray<string>;
}

/**
 * Puts back the files that a run changed. The probe must hold that run's snapshots, and records the undo as a run
 * of its own. Later edits to other files stay, and later edits to the same files need `force`.
 */
export const undoRun = Effect.fnUntraced(function* (
  { id, record }: StoredRun,
  { force }: { readonly force: boolean },
): Effect.fn.Return<Undone, ProbeError | UsageError, Probe> {
  const probe = yield* Probe;
  const now = yield* probe.snapshot;
  const pathsBetween = (from: Snapshot, to: Snapshot): Effect.Effect<ReadonlySet<string>, ProbeError> =>
    Effect.map(probe.changes(from, to), (changes) => new Set(changes.map(({ path }) => path)));
  const byRun = yield* pathsBetween(record.origin, record.tree);
  const since = yield* pathsBetween(record.tree, now);
  // A killed run has no last snapshot, so any later change may be its own.
  const killed = !("undid" in record) && record.conclusion === null;
  const isInTheWay = ({ path }: Change): boolean => [...byRun].some((own) => within(own, path) || within(path, own));
  const wanted = (yield* probe.changes(now, record.origin)).filter(
    (change) => killed || byRun.has(change.path) || (since.has(change.path) && isInTheWay(change)),
  );

  const conflicts = wanted.map(({ path }) => path).filter((path) => since.has(path));
  if (conflicts.length > 0 && !force) {
    const why = killed
      ? "the run did not finish, so these edits may be its own or yours"
      : "these files were edited after the run";
    return yield* new UsageError({
      message: `${why}: ${someOf(conflicts, 10)}. Pass --force to overwrite them; that can be undone too.`,
    });
  }
  // Neither the old content of a large file is stored, nor would its present content be.
  const restored = wanted.filter((change) => !isLarge(change));
  if (restored.length > 0) {
    const keep = (tree: Snapshot): Effect.Effect<void, ProbeError> =>
      probe.keep(JSON.stringify({ version: 1, undid: id, origin: now, tree } satisfies UndoRecord));
    // The record comes first, so that nothing is overwritten before there is a way back.
    yield* keep(record.origin);
    yield* probe.apply(restored);
    yield* keep(yield* probe.snapshot);
  }
  return { restored, skipped: wanted.filter(isLarge).map(({ path }) => path) };
}, Effect.uninterruptible);
