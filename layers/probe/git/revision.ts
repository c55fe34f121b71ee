import * as Effect from "effect/Effect";
import { ProbeError, type Snapshot } from "../../../services/Probe.ts";
import type { WorkspaceError } from "../../../services/Workspace.ts";
import { within } from "../../../src/text/paths.ts";
import { changesBetween, OVERLAID_INDEX } from "./objects.ts";
import { indexInfo, type Store, textInStore } from "./store.ts";

// A replacement object would put another tree under the commit's name.
const RESOLVE = `
export GIT_NO_REPLACE_OBJECTS=1
tree=$(git rev-parse -q --verify --end-of-options "$1^{tree}" 2>/dev/null) || exit 0
if [ "$(git config --bool core.sparseCheckout)" = true ]; then
  echo "a sparse checkout cannot be compared with a commit, as its missing files look deleted" >&2
  exit 1
fi
fetch() {
  kept rev-list --quiet --objects "$2" 2>/dev/null ||
    echo "$2" | git -C "$1" pack-objects -q --revs --window=0 --stdout | kept index-pack --stdin > /dev/null
}
fetch . "$tree"
if [ -f .gitmodules ]; then
  index=$store/index.$$
  trap 'rm -f "$store/index.$$"' EXIT
  kept -c core.splitIndex=false read-tree "$tree"
  kept -c core.quotePath=false ls-tree -r "$tree" | sed -n 's/^160000 commit //p' | while read -r commit path; do
    [ -e "$path/.git" ] || continue
    # A commit that a submodule's remote has is its upstream's work.
    [ -z "$(git -C "$path" for-each-ref --count=1 --contains HEAD refs/remotes)" ] || commit=HEAD
    inner=$(git -C "$path" rev-parse -q --verify "$commit^{tree}") || continue
    fetch "$path" "$inner"
    kept update-index --force-remove -- "$path"
    kept read-tree --prefix="$path/" "$inner"
  done
  tree=$(kept write-tree)
fi
echo "$tree"`;

// Only the conversions that git and LFS make are believed. Any other filter could be one that hides an edit.
const AS_COMMITTED = `
git -c core.quotePath=false check-attr --stdin filter | sed -n -E 's/: filter: (unspecified|unset|lfs)$//p' > "$store/plain"
git -c filter.lfs.process='git-lfs filter-process' -c filter.lfs.required=false -c filter.lfs.clean='git-lfs clean -- %f' \\
  hash-object --stdin-paths < "$store/plain" | paste - "$store/plain"`;

/** The ids that these files would have if they were committed now. */
const committedIds = Effect.fnUntraced(function* (
  store: Store,
  paths: ReadonlyArray<string>,
): Effect.fn.Return<ReadonlyMap<string, string>, WorkspaceError> {
  const lines = paths.filter((path) => !/["\\\p{Cc}]/u.test(path)).map((path) => `${path}\n`);
  const output = yield* textInStore(store, AS_COMMITTED, [], lines.join(""));
  return new Map(output.split("\n").map((line) => [line.slice(line.indexOf("\t") + 1), line.split("\t")[0] ?? ""]));
});

/**
 * A commit's tree in the terms of a snapshot, which holds files as they are on disk and the files of submodules.
 * What differs only in that way takes its version from `current`.
 */
export const revisionSnapshot = Effect.fnUntraced(function* (
  store: Store,
  ref: string,
  current: Snapshot,
): Effect.fn.Return<Snapshot, WorkspaceError | ProbeError> {
  const { isGit, top } = store.repository;
  const tree = isGit ? (yield* textInStore(store, RESOLVE, [ref])).trim() : "";
  if (tree === "") {
    const message = isGit
      ? `git knows no commit named ${ref}. In a shallow clone, fetch it first.`
      : `${top} is not in a git repository, so there is no ${ref} to compare with`;
    return yield* new ProbeError({ reason: "UnknownRevision", message });
  }
  const changes = yield* changesBetween(store, tree, current);
  const submodules = changes.filter(({ before }) => before?.kind === "large").map(({ path }) => path);
  // A hook that is no longer executable has changed, though its bytes have not.
  const edited = changes.filter(
    ({ before, after }) =>
      before &&
      after &&
      (after.kind === "file" ? before.kind === "file" : before.kind !== "link" && after.kind !== "link"),
  );
  const ids = yield* committedIds(
    store,
    edited.map(({ path }) => path),
  );
  const same = changes.filter(
    ({ path, before }) =>
      (before !== null && ids.get(path) === before.id) ||
      submodules.some((folder) => within(folder, path) !== undefined),
  );
  if (same.length === 0) return tree;
  const entries = indexInfo(
    same.map(({ path, after }) => [path, after] as const),
    current.length,
  );
  return (yield* textInStore(store, `${OVERLAID_INDEX}\nkept write-tree`, [tree], entries)).trim();
});
