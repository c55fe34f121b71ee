import * as Arr from "effect/Array";
import * as DateTime from "effect/DateTime";
import * as Effect from "effect/Effect";
import * as Random from "effect/Random";
import * as Schema from "effect/Schema";
import { Snapshot } from "../../services/Probe.ts";
import { UsageError } from "../../services/UsageError.ts";
import { WorkspaceError, type WorkspaceService } from "../../services/Workspace.ts";
import { RunState } from "../loop/RunState.ts";
import { someOf } from "../text/words.ts";
import { readText } from "../workspace/reader.ts";

export const RECORD_FILE = "run.json";

/** An undo is kept like a run, so that it can be undone in its turn. */
export const UndoRecord = Schema.Struct({
  version: Schema.Literal(1),
  undid: Schema.String,
  origin: Snapshot,
  tree: Snapshot,
});
export type UndoRecord = typeof UndoRecord.Type;

export type RunRecord = RunState | UndoRecord;

export interface StoredRun<Record extends RunRecord = RunRecord> {
  readonly id: string;
  readonly record: Record;
}

export const isRunState = (stored: StoredRun): stored is StoredRun<RunState> => !("undid" in stored.record);

/** Ids sort by time. */
export const newRunId: Effect.Effect<string> = Effect.map(
  Effect.all([DateTime.now, Random.nextIntBetween(0x1000, 0xffff)]),
  ([now, salt]) => `${DateTime.formatIso(now).replace(/[-:Z]/g, "").replace(/[T.]/g, "-")}${salt.toString(16)}`,
);

export const runFolder = (workspace: WorkspaceService, id: string): Effect.Effect<string, WorkspaceError> =>
  Effect.map(workspace.stateFolder, (state) => `${state}/runs/${id}`);

/** Newest first. */
export const runIds = (workspace: WorkspaceService): Effect.Effect<ReadonlyArray<string>, WorkspaceError> =>
  Effect.map(Effect.flatMap(runFolder(workspace, ""), workspace.list), Arr.reverse);

const decodeRecord = Schema.decodeUnknownEffect(Schema.fromJsonString(Schema.Union([UndoRecord, RunState])));

/** `undefined` for a run that ended before it had a record. */
export const readRun = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  id: string,
): Effect.fn.Return<StoredRun | undefined, WorkspaceError> {
  const file = `${yield* runFolder(workspace, id)}/${RECORD_FILE}`;
  const text = yield* readText(workspace, file);
  if (text === undefined) return undefined;
  const message = `${file} is damaged, or was written by a later version of Mouser`;
  return {
    id,
    record: yield* Effect.mapError(decodeRecord(text), () => new WorkspaceError({ reason: "Io", message })),
  };
});

/** The newest stored run that `accept` takes. */
export const findRun = Effect.fnUntraced(function* <Found extends StoredRun>(
  workspace: WorkspaceService,
  accept: (run: StoredRun) => run is Found,
  idPrefix = "",
): Effect.fn.Return<Found | undefined, WorkspaceError> {
  for (const id of (yield* runIds(workspace)).filter((candidate) => candidate.startsWith(idPrefix))) {
    const run = yield* readRun(workspace, id);
    if (run && accept(run)) return run;
  }
  return undefined;
});

/** The run that a user names, by its id or the start of it, or else the latest. */
export const chooseRun = Effect.fnUntraced(function* <Found extends StoredRun>(
  workspace: WorkspaceService,
  accept: (run: StoredRun) => run is Found,
  named = "",
): Effect.fn.Return<Found, WorkspaceError | UsageError> {
  const matches = (yield* runIds(workspace)).filter((id) => id.startsWith(named));
  if (named && matches.length > 1)
    return yield* new UsageError({ message: `${named} could be any of these runs: ${someOf(matches)}` });
  const run = yield* findRun(workspace, accept, named);
  return run ?? (yield* new UsageError({ message: `${workspace.root} has no ${named ? `run ${named}` : "runs yet"}` }));
});

const KEPT_RUNS = 30;

/** Deletes the snapshots and records of all but a workspace's latest 30 runs. */
export const pruneRuns = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
): Effect.fn.Return<void, WorkspaceError> {
  const old = (yield* runIds(workspace)).slice(KEPT_RUNS);
  if (old.length > 0) yield* workspace.remove(yield* Effect.forEach(old, (id) => runFolder(workspace, id)));
});

export const isResumable = ({ conclusion, conversation, standard, unchecked }: RunState): boolean =>
  conversation !== null &&
  conclusion?.outcome !== "satisfied" &&
  (unchecked || standard.baseline.length === standard.checks.length);
