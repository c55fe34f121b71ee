import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import type { Copy, KeepOptions, Kept } from "../../services/Copies.ts";
import { type Change, Snapshot } from "../../services/Probe.ts";
import type { WorkspaceError, WorkspaceService } from "../../services/Workspace.ts";
import { isLarge } from "../../src/changes.ts";
import { oneLine } from "../../src/text/clip.ts";
import { deleteCopy } from "../probe/git/copyFolder.ts";
import { changesBetween, OVERLAID_INDEX } from "../probe/git/objects.ts";
import { makeSnapshotter } from "../probe/git/snapshot.ts";
import { indexInfo, inStore, type Store } from "../probe/git/store.ts";
import { forgetWorktree } from "./checkOut.ts";
import { commitFiles, createBranch, survey } from "./commit.ts";

export const MANIFEST_FILE = "copy.json";

/** All that it takes to keep a copy's work, so that another process can do so. */
export const Manifest = Schema.Struct({
  version: Schema.Literal(1),
  name: Schema.String,
  task: Schema.String,
  keepAs: Schema.Literals(["branch", "patch"]),
  top: Schema.String,
  base: Schema.NullOr(Schema.Struct({ gitDir: Schema.String, commit: Schema.String })),
  /** The original's snapshot. */
  origin: Snapshot,
  /** The copy's first snapshot, which has the links to what it borrowed too. `null` until the copy is ready. */
  start: Schema.NullOr(Snapshot),
});
export type Manifest = typeof Manifest.Type;

export const storeOf = (workspace: WorkspaceService, folder: string, { top }: Pick<Manifest, "top">): Store => ({
  workspace,
  folder: `${folder}/store`,
  repository: { top, prefix: "", head: null, isGit: true },
});

// The copy's attributes must not decide what is text.
const PATCH = `${OVERLAID_INDEX}
tree=$(kept write-tree)
umask 077
mkdir -p "$(dirname "$2")"
kept diff-tree -r -p --binary --no-color "$1" "$tree" > "$2"`;

export interface StoredCopy extends Pick<Copy, "keep" | "discard"> {
  readonly changes: (except: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<Change>, WorkspaceError>;
}

export const storedCopy = (workspace: WorkspaceService, folder: string, manifest: Manifest): StoredCopy => {
  const { name, task, keepAs, top, base, origin, start } = manifest;
  const store = storeOf(workspace, folder, manifest);
  const { snapshot } = makeSnapshotter(store);

  const changes: StoredCopy["changes"] = Effect.fnUntraced(function* (except) {
    if (start === null) return [];
    const links = (yield* changesBetween(store, origin, start)).filter(({ before }) => before === null);
    const skipped = new Set([...except, ...links.map(({ path }) => path)]);
    return (yield* changesBetween(store, start, yield* snapshot)).filter(({ path }) => !skipped.has(path));
  });

  // The manifest outlasts the files, so that a deletion that was cut short is finished and not taken for work.
  const discard = Effect.gen(function* () {
    yield* workspace.writeFile(`${folder}/${MANIFEST_FILE}`, JSON.stringify({ ...manifest, start: null }));
    yield* deleteCopy(workspace, top);
    if (base) yield* forgetWorktree(workspace, base, top);
    yield* workspace.remove([folder]);
  }).pipe(Effect.ignore);

  /** Returns the branch, and the changes that are not on it. */
  const toBranch = Effect.fnUntraced(function* (
    work: ReadonlyArray<Change>,
    { note, always }: KeepOptions,
  ): Effect.fn.Return<readonly [string | undefined, ReadonlyArray<Change>], WorkspaceError> {
    if (keepAs !== "branch" || base === null || (work.length === 0 && !always)) return [undefined, work];
    const { isCommittable } = yield* survey(store, base);
    const subject = oneLine(task, 72);
    const message = [subject, subject !== task && task, workspace.redact(note)].filter(Boolean).join("\n\n");
    const paths = work.map(({ path }) => path).filter(isCommittable);
    const commit = yield* commitFiles(store, base, paths, { message, always: true });
    return [yield* createBranch(store, { ...base, commit }, name), work.filter(({ path }) => !isCommittable(path))];
  });

  const toPatch = Effect.fnUntraced(function* (
    work: ReadonlyArray<Change>,
  ): Effect.fn.Return<string | undefined, WorkspaceError> {
    if (start === null || work.length === 0) return undefined;
    const file = `${yield* workspace.stateFolder}/patches/${name}.patch`;
    const entries = work.map(({ path, after }) => [path, after] as const);
    yield* inStore(store, PATCH, [start, file], indexInfo(entries, start.length));
    return file;
  });

  const keep = Effect.fnUntraced(function* (options: KeepOptions): Effect.fn.Return<Kept, WorkspaceError> {
    const work = yield* changes(options.except);
    const [branch, rest] = yield* Effect.orElseSucceed(toBranch(work, options), () => [undefined, work] as const);
    const kept = { branch, patch: yield* toPatch(rest.filter((change) => !isLarge(change))), files: work.length };
    if (!rest.some(isLarge)) return yield* Effect.as(discard, kept);
    // Without its manifest the copy is the user's, and recovery leaves it alone.
    yield* workspace.remove([`${folder}/${MANIFEST_FILE}`]);
    return { ...kept, folder: top };
  });

  const leave: Effect.Effect<Kept> = workspace.stat([top]).pipe(
    Effect.flatMap(([stat]) => (stat ? Effect.succeed({ folder: top, files: 0 }) : Effect.as(discard, { files: 0 }))),
    Effect.orElseSucceed(() => ({ folder: top, files: 0 })),
  );

  return { changes, discard, keep: (options) => Effect.catch(keep(options), () => leave) };
};
