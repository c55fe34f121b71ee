import * as Effect from "effect/Effect";
import * as Semaphore from "effect/Semaphore";
import type { Change, Snapshot } from "../../../services/Probe.ts";
import type { WorkspaceError } from "../../../services/Workspace.ts";
import { composeChanges } from "../../../src/changes.ts";
import { splitNul } from "../../../src/text/bytes.ts";
import { folderReader } from "../../../src/workspace/reader.ts";
import type { createStore } from "./create.ts";
import { flattenIgnoreFiles, overridingRules } from "./ignoreRules.ts";
import { DOLLAR, parseRawDiff, type Store, textInStore } from "./store.ts";

/** Larger files are fingerprinted by size and time, and not stored. So are files that cannot be read. */
export const LARGEST_STORED_BYTES = 32 * 1024 * 1024;

// Prints index entries for files that are not stored.
const FINGERPRINT = String.raw`
digits=$1; shift
for name; do
  printf "160000 %0""$digits""x%0""$digits""x\t%s\0" $(stat -c "%s %Y" "$name" 2>/dev/null || stat -f "%z %m" "$name") "${DOLLAR}{name#./}"
done`;

/**
 * One round trip: finds what differs from the store's index, enters it, and prints the tree. After that comes the diff
 * from the previous tree or, the first time, the `.gitignore` files among what was entered.
 * Every program that it starts costs a millisecond, so it keeps to the shell's own commands where it can.
 */
const SNAPSHOT = String.raw`
previous=$1; settled=$2; own=$3; shift 3
digits=20
while read -r setting; do [ "$setting" != "objectformat = sha256" ] || digits=32; done < "$store/config"
if [ -z "$settled" ] && [ -e "$store/index.lock" ]; then rm "$store/index.lock"; fi
: > "$store/ignores"

# Reads git's lists, in which an odd name is quoted as in C. Entries go to descriptor 3, and files to be hashed to 1.
sort_out() {
  set --
  while IFS= read -r line; do
    name=${DOLLAR}{line#?	}
    case $name in \"*) name=$(printf "$(printf %s "$name" | LC_ALL=C sed 's/^"//; s/"$/./; s/\\\\/\\134/g; s/\\"/\\042/g; s/%/%%/g; s/^-/\\055/')"); name=${DOLLAR}{name%.} ;; esac
    case $own in *"//$name//"*) continue ;; esac
    # A kill in the middle of an atomic write leaves its temporary file, which is named after the writer.
    case /$name in */.mouser-[0-9]*.tmp)
      writer=${DOLLAR}{name##*.mouser-}; kill -0 "${DOLLAR}{writer%.tmp}" 2>/dev/null || rm -f "./$name" || :; continue ;;
    esac
    case $name in .gitignore | */.gitignore) printf '%s\0' "$name" >> "$store/ignores" ;; esac
    case $line in
      # Git calls a file gone that now lies behind a link, though its path still leads somewhere.
      D"	"*) printf "0 %0$((2 * digits))d\t%s\0" 0 "$name" >&3 ;;
      # Git looks into a nested repository only if the index has a file there. The next pass finds this one gone.
      */ | */\") printf "100644 %0$((2 * digits))d\t%s.mouser-placeholder\0" 1 "$name" >&3; again=yes ;;
      *) if [ -L "$name" ] || { [ -f "$name" ] && [ -r "$name" ]; }; then set -- "$@" "./$name"
         elif [ -f "$name" ]; then sh -c '${FINGERPRINT}' mouser $digits "./$name" >&3
         else printf "0 %0$((2 * digits))d\t%s\0" 0 "$name" >&3; fi ;;
    esac
    if [ $# -ge 100 ]; then by_size "$@"; set --; fi
  done
  [ $# -eq 0 ] || by_size "$@"
}
by_size() {
  find "$@" -prune \( -type f -size +${LARGEST_STORED_BYTES / 512} -exec sh -c 'exec >&3; ${FINGERPRINT}' mouser $digits {} + -o -print0 \) || :
}

for depth in 1 2 3 4 5 6 7 8; do
  kept ls-files --others "$@" > "$store/new" &
  kept diff-files --name-status --no-renames --ignore-submodules=dirty > "$store/edited"
  wait $!
  again=
  { sort_out < "$store/edited"; sort_out < "$store/new"; } > "$store/hashed" 3> "$store/entered"
  if [ -s "$store/entered" ]; then settled=; kept update-index -z --index-info < "$store/entered"; fi
  if [ -s "$store/hashed" ]; then settled=; kept update-index -z --add --remove --replace --stdin < "$store/hashed"; fi
  [ -n "$again" ] || break
done

if [ -n "$settled" ]; then tree=$previous; else tree=$(kept write-tree); fi
printf '%s\0' "$tree"
if [ -z "$previous" ]; then [ ! -s "$store/ignores" ] || cat "$store/ignores"
elif [ "$tree" != "$previous" ]; then kept diff-tree -r -z --raw --no-abbrev --no-renames "$previous" "$tree"; fi`;

export interface Snapshotter {
  readonly snapshot: Effect.Effect<Snapshot, WorkspaceError>;
  /** The changes between two snapshots that this one took in that order, which it knows without asking git. */
  readonly knownChanges: (from: Snapshot, to: Snapshot) => ReadonlyArray<Change> | undefined;
  /** Git's arguments for the pinned ignore rules. They hold once a snapshot has been taken. */
  readonly ignoreArguments: ReadonlyArray<string>;
}

/** Snapshots the repository by content. In a store that is being `created`, the first snapshot pins the ignore rules. */
export const makeSnapshotter = (
  store: Store,
  ownPaths: ReadonlyArray<string> = [],
  created?: ReturnType<typeof createStore>,
): Snapshotter => {
  const { workspace, repository, folder } = store;
  const rulesWith = (rules: string): ReadonlyArray<string> => [
    `--exclude-from=${folder}/excludes`,
    rules,
    ...overridingRules(ownPaths),
  ];
  const pinned = rulesWith(`--exclude-from=${folder}/ignore`);
  const taken: Array<{ readonly tree: Snapshot; readonly changes: ReadonlyArray<Change> }> = [];
  // Whether the store's index holds just the latest tree, as it does unless a snapshot was cut short.
  let settled = false;

  const take = (previous: Snapshot, rules: ReadonlyArray<string>): Effect.Effect<Array<string>, WorkspaceError> =>
    Effect.map(
      textInStore(store, SNAPSHOT, [
        previous,
        settled ? "settled" : "",
        ownPaths.map((path) => `//${path}//`).join(""),
        ...rules,
      ]),
      splitNul,
    );

  const first = Effect.fnUntraced(function* (
    tracked: ReadonlyArray<string>,
  ): Effect.fn.Return<Array<string>, WorkspaceError> {
    const [tree = "", ...entered] = yield* take("", rulesWith("--exclude-per-directory=.gitignore"));
    const ignoreFiles = yield* folderReader(workspace, repository.top)([...tracked, ...entered]);
    yield* workspace.writeFile(`${folder}/ignore`, flattenIgnoreFiles(ignoreFiles));
    return [tree];
  });

  const snapshot = Effect.gen(function* () {
    const previous = taken.at(-1)?.tree;
    const taking = previous === undefined && created ? Effect.flatMap(created, first) : take(previous ?? "", pinned);
    // `taking` has read the flag. It stays down if the snapshot fails or is interrupted.
    settled = false;
    const [tree = "", ...diff] = yield* taking;
    if (tree !== previous) taken.push({ tree, changes: previous === undefined ? [] : parseRawDiff(diff) });
    settled = true;
    return tree;
  });

  const knownChanges: Snapshotter["knownChanges"] = (from, to) => {
    const end = taken.findLastIndex(({ tree }) => tree === to);
    const start = taken.findLastIndex(({ tree }, at) => tree === from && at <= end);
    if (start < 0) return undefined;
    return taken
      .slice(start + 1, end + 1)
      .map(({ changes }) => changes)
      .reduce(composeChanges, []);
  };

  return { snapshot: Semaphore.makeUnsafe(1).withPermit(snapshot), knownChanges, ignoreArguments: pinned };
};
