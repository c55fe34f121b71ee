import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import { Probe, ProbeError, type ProbeService } from "../../../services/Probe.ts";
import { Workspace, type WorkspaceError, type WorkspaceService } from "../../../services/Workspace.ts";
import { newRunId, RECORD_FILE, runFolder } from "../../../src/runs/store.ts";
import { within } from "../../../src/text/paths.ts";
import { script } from "../../../src/workspace/commands.ts";
import { locateRepository } from "../../../src/workspace/repository.ts";
import { applyChanges } from "./apply.ts";
import { createStore } from "./create.ts";
import { changesBetween, patchBetween, readObjects } from "./objects.ts";
import { revisionSnapshot } from "./revision.ts";
import { runCheck } from "./runCheck.ts";
import { scratchCopy } from "./scratchCopy.ts";
import { makeSnapshotter } from "./snapshot.ts";
import type { Store } from "./store.ts";

export interface GitProbeOptions {
  /** Starts from the snapshots of an earlier run, to resume or undo it. That run stays as it is. */
  readonly from?: string | undefined;
  /** Absolute paths that Mouser itself writes, such as its log. They are never the agent's work. */
  readonly ownPaths?: ReadonlyArray<string> | undefined;
}

// Git replaces files and never writes into them, so two stores can share them all. The scratch files are not shared.
const FORK = `
set -e
umask 077
mkdir -p "$2"
cd "$1"
for part in HEAD config excludes ignore info refs objects index sharedindex.*; do
  [ ! -e "$part" ] || cp -Rlp "$part" "$2/" 2>/dev/null || cp -Rp "$part" "$2/"
done`;

const toProbeError = (error: WorkspaceError | ProbeError): ProbeError =>
  error._tag === "ProbeError" ? error : new ProbeError({ reason: "Failed", message: error.message });

const explained = Effect.mapError(toProbeError);

/** A probe that keeps its snapshots in a private git store, in the workspace's state folder. */
export const gitProbe = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  options: GitProbeOptions = {},
): Effect.fn.Return<ProbeService, WorkspaceError, Scope.Scope> {
  const repository = yield* locateRepository(workspace);
  const runId = yield* newRunId;
  const folder = yield* runFolder(workspace, runId);
  // Snapshots are of no use without a record of what they are.
  let recorded = false;
  yield* Effect.addFinalizer(() => (recorded ? Effect.void : Effect.ignore(workspace.remove([folder]))));
  if (options.from) yield* script(workspace, FORK, [yield* runFolder(workspace, options.from), folder]);
  const store: Store = { workspace, repository, folder };
  const own = [yield* workspace.stateFolder, ...(options.ownPaths ?? [])].flatMap(
    (path) => within(repository.top, path) || [],
  );
  // Git makes the store while the caller sets up the rest.
  const created = options.from
    ? undefined
    : Fiber.join(yield* Effect.forkScoped(createStore(store), { startImmediately: true }));
  const { snapshot, knownChanges, ignoreArguments } = makeSnapshotter(store, own, created);
  const reports = yield* Effect.cached(Scope.provide(workspace.scratch, yield* Effect.scope));
  return {
    runId,
    top: repository.top,
    prefix: repository.prefix,
    head: repository.head,
    snapshot: Effect.mapError(
      snapshot,
      ({ message }) => new ProbeError({ reason: "Failed", message: `cannot take a snapshot: ${message}` }),
    ),
    revision: (ref, current) => explained(revisionSnapshot(store, ref, current)),
    changes: (from, to) => {
      const known = knownChanges(from, to);
      return known ? Effect.succeed(known) : explained(changesBetween(store, from, to));
    },
    patch: (from, to) => explained(patchBetween(store, from, to)),
    read: (from, paths) =>
      explained(
        readObjects(
          store,
          paths.map((path) => [path, `${from}:${path}`]),
        ),
      ),
    texts: (versions) =>
      explained(
        readObjects(
          store,
          versions.map(({ id }) => [id, id]),
        ),
      ),
    runCheck: (check, checkOptions) => explained(runCheck(store, reports, check, checkOptions)),
    scratchCopy: (from, overrides) => explained(scratchCopy(store, ignoreArguments, from, overrides)),
    apply: (changes) => explained(applyChanges(store, changes)),
    keep: (record) =>
      explained(
        Effect.map(workspace.writeFile(`${folder}/${RECORD_FILE}`, record), () => {
          recorded = true;
        }),
      ),
  };
}, explained);

export const layerGitProbe = (options?: GitProbeOptions): Layer.Layer<Probe, ProbeError, Workspace> =>
  Layer.effect(
    Probe,
    Workspace.use((workspace) => gitProbe(workspace, options)),
  );
