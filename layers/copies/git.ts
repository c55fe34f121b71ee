import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Schema from "effect/Schema";
import type * as Scope from "effect/Scope";
import type { CopiesService, Copy, CopyRequest, Kept } from "../../services/Copies.ts";
import { type Change, ProbeError, type ProbeService } from "../../services/Probe.ts";
import type { WorkspaceError, WorkspaceService } from "../../services/Workspace.ts";
import { runFolder } from "../../src/runs/store.ts";
import { joinNul } from "../../src/text/bytes.ts";
import { clip } from "../../src/text/clip.ts";
import { folderOf, joinPath } from "../../src/text/paths.ts";
import { printable } from "../../src/text/printable.ts";
import { relocate } from "../../src/text/relocate.ts";
import { readText } from "../../src/workspace/reader.ts";
import { locateRepository } from "../../src/workspace/repository.ts";
import { takeLock } from "../lock.ts";
import { applyChanges } from "../probe/git/apply.ts";
import { copyPath } from "../probe/git/copyFolder.ts";
import { makeSnapshotter } from "../probe/git/snapshot.ts";
import { inStore, type Store } from "../probe/git/store.ts";
import { checkOut, prepareBatch, SHARED } from "./checkOut.ts";
import { commitStart } from "./commit.ts";
import { pythonVariables } from "./python.ts";
import { MANIFEST_FILE, Manifest, storedCopy, storeOf } from "./stored.ts";

type Recovered = Kept & { readonly task: string };

const explained = Effect.mapError(
  ({ message }: { readonly message: string }) => new ProbeError({ reason: "Failed", message }),
);

const slugOf = (task: string): string =>
  (
    task
      .slice(0, 40)
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? []
  )
    .slice(0, 5)
    .join("-");

// A file that is too large to store comes straight from the copy.
const COPY_FILES = `xargs -0 sh -c 'for path; do mkdir -p "./$(dirname "$path")" && cp -p "$0/$path" "./$path" || exit; done' "$1"`;

/** Holds a batch for the scope, and then deletes its folder unless a copy is still in it. */
const holdBatch = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  id: string,
): Effect.fn.Return<string, WorkspaceError | "InUse", Scope.Scope> {
  const state = yield* workspace.stateFolder;
  const [folder, lock] = [`${state}/copies/${id}`, `${state}/copy-locks/${id}`];
  yield* takeLock(lock, () => "InUse" as const);
  yield* Effect.addFinalizer(() =>
    Effect.ignore(
      Effect.flatMap(workspace.list(folder), (names) =>
        names.every((name) => name === SHARED) ? workspace.remove([folder, lock]) : Effect.void,
      ),
    ),
  );
  return folder;
});

const decodeManifest = Schema.decodeUnknownOption(Schema.fromJsonString(Manifest));

const recoverBatch = Effect.fnUntraced(
  function* (
    workspace: WorkspaceService,
    id: string,
  ): Effect.fn.Return<ReadonlyArray<Recovered>, WorkspaceError | "InUse", Scope.Scope> {
    const batch = yield* holdBatch(workspace, id);
    const recovered: Array<Recovered> = [];
    for (const name of yield* workspace.list(batch)) {
      const manifest = decodeManifest(yield* readText(workspace, `${batch}/${name}/${MANIFEST_FILE}`));
      if (Option.isNone(manifest)) continue;
      const note = "Mouser was killed during this task, so nothing here is verified.";
      const copy = storedCopy(workspace, `${batch}/${name}`, manifest.value);
      const kept = yield* Effect.uninterruptible(copy.keep({ note, except: [], always: false }));
      if (kept.files > 0 || kept.folder) recovered.push({ ...kept, task: manifest.value.task });
    }
    return recovered;
  },
  Effect.scoped,
  Effect.catch((error) => (error === "InUse" ? Effect.succeed([]) : Effect.fail(error))),
);

/**
 * Copies of the repository as it is now, in the workspace's state folder. Each is a git worktree, or a plain folder
 * where there is no git. `probe` must be the git probe of the same workspace.
 */
export const gitCopies = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  probe: ProbeService,
): Effect.fn.Return<CopiesService, WorkspaceError | ProbeError, Scope.Scope> {
  const snapshot = yield* probe.snapshot;
  const repository = yield* locateRepository(workspace);
  const origin: Store = { workspace, repository, folder: yield* runFolder(workspace, probe.runId) };
  const batch = yield* Effect.mapError(holdBatch(workspace, probe.runId), (error) =>
    error === "InUse" ? new ProbeError({ reason: "Failed", message: "this probe has copies already" }) : error,
  );
  const [base, unstored] = yield* Effect.all(
    [
      repository.isGit ? commitStart(origin) : Effect.succeed(null),
      prepareBatch(origin, batch, makeSnapshotter(origin).ignoreArguments),
    ],
    { concurrency: "unbounded" },
  );

  const open = Effect.fnUntraced(function* ({
    task,
    number,
    keepAs,
  }: CopyRequest): Effect.fn.Return<Copy, WorkspaceError> {
    const folder = `${batch}/${number}`;
    const top = copyPath(`${folder}/tree`, repository);
    const text = clip(printable(workspace.redact(task)).trim(), { head: 4000, tail: 0 });
    const name = [probe.runId.slice(-6), number, slugOf(text)].filter(Boolean).join("-");
    const draft: Manifest = { version: 1, name, task: text, keepAs, top, base, origin: snapshot, start: null };
    const store = storeOf(workspace, folder, draft);
    const record = (manifest: Manifest): Effect.Effect<Manifest, WorkspaceError> =>
      Effect.as(workspace.writeFile(`${folder}/${MANIFEST_FILE}`, JSON.stringify(manifest)), manifest);
    const [manifest, env] = yield* record(draft).pipe(
      Effect.andThen(checkOut(origin, store, { snapshot, base, unstored })),
      Effect.andThen(makeSnapshotter(store).snapshot),
      Effect.flatMap((start) => record({ ...draft, start })),
      Effect.zip(pythonVariables(origin, top, `${folder}/python`)),
      Effect.onError(() => storedCopy(workspace, folder, draft).discard),
    );
    const copy = storedCopy(workspace, folder, manifest);
    const apply = (changes: ReadonlyArray<Change>): Effect.Effect<void, WorkspaceError> => {
      const large = changes.filter(({ after }) => after?.kind === "large").map(({ path }) => path);
      return Effect.andThen(
        applyChanges({ ...store, repository }, changes),
        large.length > 0 ? inStore(origin, COPY_FILES, [top], joinNul(large)) : Effect.void,
      );
    };
    return {
      ...copy,
      root: joinPath(top, repository.prefix),
      stateFolder: `${folder}/state`,
      env,
      relocate: (text) => relocate(text, repository.top, top),
      changes: (except) => explained(copy.changes(except)),
      apply: (changes) => explained(apply(changes)),
    };
  }, explained);

  const recover = workspace.list(folderOf(batch)).pipe(
    Effect.flatMap((ids) => Effect.forEach(ids, (id) => recoverBatch(workspace, id))),
    Effect.map((batches) => batches.flat()),
    explained,
  );
  return { start: snapshot, open, recover };
}, explained);
