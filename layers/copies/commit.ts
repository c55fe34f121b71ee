import * as Effect from "effect/Effect";
import { DEFAULT_POLICY } from "../../services/Policy.ts";
import type { WorkspaceError } from "../../services/Workspace.ts";
import { isReadable } from "../../src/agent/tools/guard.ts";
import { joinNul, splitNul } from "../../src/text/bytes.ts";
import { within } from "../../src/text/paths.ts";
import { type Store, textInStore } from "../probe/git/store.ts";

// Empty fields part the lists. A file counts as ignored by the rules of the start, and by those of the present.
const SURVEY = String.raw`
[ -z "$2" ] || git --git-dir="$1" ls-tree -r -z --full-tree "$2"
printf '\0'
kept ls-files -z -s
printf '\0'
kept ls-files -z -c -i --exclude-from="$store/excludes" --exclude-from="$store/ignore"
kept ls-files -z -c -i --exclude-per-directory=.gitignore`;

// The user's own git reads the files, so that line endings, LFS and encrypting filters apply as in any commit.
const COMMIT = `
export GIT_DIR="$1" GIT_WORK_TREE="$top" GIT_INDEX_FILE="$store/commit.index"
parent=$2
rm -f "$GIT_INDEX_FILE" "$GIT_INDEX_FILE.lock"
git -c core.splitIndex=false read-tree \${parent:---empty}
git -c core.splitIndex=false update-index -z --add --remove --replace --stdin
tree=$(git write-tree)
rm "$GIT_INDEX_FILE"
if [ "$4" = false ] && [ "$tree" = "$(git rev-parse -q --verify "$parent^{tree}")" ]; then echo "$parent"; exit; fi
{ git var GIT_AUTHOR_IDENT && git var GIT_COMMITTER_IDENT; } > /dev/null 2>&1 ||
  export GIT_AUTHOR_NAME=Mouser GIT_AUTHOR_EMAIL=mouser@localhost GIT_COMMITTER_NAME=Mouser GIT_COMMITTER_EMAIL=mouser@localhost
git commit-tree \${parent:+-p "$parent"} -m "$3" "$tree"`;

export interface Parent {
  readonly gitDir: string;
  /** Empty in a repository that has no commit yet. */
  readonly commit: string;
}

export interface Survey {
  /** The files of the latest snapshot that the parent lacks, less those that are too large to store. */
  readonly untracked: ReadonlyArray<string>;
  readonly isTracked: (path: string) => boolean;
  /** No `.env` file is, nor an ignored file that is not tracked yet, nor a file of a submodule. */
  readonly isCommittable: (path: string) => boolean;
}

const SUBMODULE = "160000";
const pathOf = (entry: string): string => entry.slice(entry.indexOf("\t") + 1);

/** Holds the store's latest snapshot against a commit. */
export const survey = Effect.fnUntraced(function* (
  store: Store,
  { gitDir, commit }: Parent,
): Effect.fn.Return<Survey, WorkspaceError> {
  const fields = splitNul(yield* textInStore(store, SURVEY, [gitDir, commit]));
  const [first, second] = [fields.indexOf(""), fields.lastIndexOf("")];
  const inParent = fields.slice(0, first);
  const tracked = new Set(inParent.map(pathOf));
  const submodules = inParent.filter((entry) => entry.startsWith(SUBMODULE)).map(pathOf);
  const ignored = new Set(fields.slice(second + 1));
  const isPublic = isReadable(DEFAULT_POLICY);
  return {
    untracked: fields
      .slice(first + 1, second)
      .filter((entry) => !entry.startsWith(SUBMODULE) && !tracked.has(pathOf(entry)))
      .map(pathOf),
    isTracked: (path) => tracked.has(path),
    isCommittable: (path) =>
      isPublic(path) &&
      (tracked.has(path) || !ignored.has(path)) &&
      submodules.every((folder) => within(folder, path) === undefined),
  };
});

/** Commits these files of the store's work tree, and moves no ref. With no change, the answer is the parent. */
export const commitFiles = (
  store: Store,
  { gitDir, commit }: Parent,
  paths: ReadonlyArray<string>,
  { message, always }: { readonly message: string; readonly always: boolean },
): Effect.Effect<string, WorkspaceError> =>
  Effect.map(textInStore(store, COMMIT, [gitDir, commit, message, `${always}`], joinNul(paths)), (id) => id.trim());

const DIRTY = `
git rev-parse --absolute-git-dir | tr '\\n' '\\0'
[ -z "$1" ] || git diff-index -z --name-only --ignore-submodules=all "$1" --`;

/** `HEAD`, or a commit on top of it with the user's uncommitted work. The user's index and refs stay as they are. */
export const commitStart = Effect.fnUntraced(function* (store: Store): Effect.fn.Return<Parent, WorkspaceError> {
  const commit = store.repository.head ?? "";
  const [gitDir = "", ...edited] = splitNul(yield* textInStore(store, DIRTY, [commit]));
  const head = { gitDir, commit };
  const { untracked, isTracked, isCommittable } = yield* survey(store, head);
  const paths = [...edited.filter(isTracked), ...untracked].filter(isCommittable);
  const message = "Uncommitted changes that the tasks started from";
  return commit && paths.length === 0
    ? head
    : { gitDir, commit: yield* commitFiles(store, head, paths, { message, always: false }) };
});

/** Makes a branch, and never moves one. A branch named `mouser` would be in the way of the folder of that name. */
export const createBranch = (
  store: Store,
  { gitDir, commit }: Parent,
  name: string,
): Effect.Effect<string, WorkspaceError> =>
  Effect.map(
    textInStore(
      store,
      `export GIT_DIR="$1"
      if git show-ref -q --verify refs/heads/mouser; then branch=mouser-$3; else branch=mouser/$3; fi
      while git show-ref -q --verify "refs/heads/$branch"; do branch=$branch+; done
      git update-ref "refs/heads/$branch" "$2" ""
      echo "$branch"`,
      [gitDir, commit, name],
    ),
    (branch) => branch.trim(),
  );
