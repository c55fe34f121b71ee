import * as Effect from "effect/Effect";
import * as Semaphore from "effect/Semaphore";
import type { Change, Snapshot } from "../../../services/Probe.ts";
import type { WorkspaceError } from "../../../services/Workspace.ts";
import { composeChanges } from "../../../src/changes.ts";
import { splitNul } from "../../../src/text/bytes.ts";
import { folderReader } from "../../../src/workspace/reader.ts";
import { flattenIgnoreFiles, overridingRules } from "./ignoreRules.ts";
import { createStore, parseRawDiff, type Store, textInStore } from "./store.ts";

/** Larger files are fingerprinted by size and time, and not stored. So are files that cannot be read. */
export const LARGEST_STORED_BYTES = 32 * 1024 * 1024;

// Marks each path as to be Stored, Large or Gone. A later mark replaces an earlier one.
const MARK = String.raw`
for path; do
  if [ -L "$path" ] || { [ -f "$path" ] && [ -r "$path" ]; }; then mark=S; elif [ -f "$path" ]; then mark=L; else mark=G; fi
  printf "$mark%s\0" "$path"
done
find "$@" -prune -type f -size +${LARGEST_STORED_BYTES / 512} -exec printf "L%s\0" {} + 2>/dev/null || :`;

/**
 * One round trip: finds what differs from the store's index, enters it, and prints the tree. After that comes the diff
 * from the previous tree or, the first time, the `.gitignore` files among what was entered.
 * Lists are kept a path to a line, with a newline in a name as \001.
 */
const SNAPSHOT = String.raw`
previous=$1; settled=$2; own=$3; shift 3
export LC_ALL=C
lines() { tr '\0\n' '\n\001'; }
fields() { tr '\n\001' '\0\n'; }
zeros=00000000000000000000; digits=20
while read -r setting; do [ "$setting" != "objectformat = sha256" ] || { zeros=$zeros"000000000000"; digits=32; }; done < "$store/config"
[ -n "$settled" ] || rm -f "$store/index.lock"

for depth in 1 2 3 4 5 6 7 8; do
  kept ls-files -z --others "$@" > "$store/new" &
  kept diff-files -z --name-status --no-renames --ignore-submodules=dirty > "$store/edited"
  wait $!
  [ -s "$store/new" ] && lines < "$store/new" | grep '/$' > "$store/nested" || break
  # Git looks into a nested repository only if the index has a file there. The next pass finds this one gone.
  settled=
  sed "s|.*|100644 $(echo "$zeros$zeros" | tr 0 1)	&.mouser-placeholder|" "$store/nested" | fields | kept update-index -z --index-info
done

if [ -s "$store/new" ] || [ -s "$store/edited" ]; then
  settled=; : > "$store/gone"; : > "$store/stored"; : > "$store/large"
  # Git calls a file gone that now lies behind a link, though its path still leads somewhere.
  { lines < "$store/edited" | awk 'NR % 2 { gone = $0 == "D"; next } { print (gone ? "G./" : "./") $0 }'
    lines < "$store/new" | sed 's|^|./|'; } > "$store/paths"
  { grep '^[.]' "$store/paths" | fields | xargs -0 sh -c '${MARK}' mark | lines; grep '^G' "$store/paths" || :; } |
    STORE=$store OWN=$own awk -v id="$zeros$zeros" '
      BEGIN { to = ENVIRON["STORE"]; count = split(ENVIRON["OWN"], names, "\n"); while (count) skipped[names[count--]] }
      length > 3 && !(substr($0, 4) in skipped) { marks[substr($0, 4)] = substr($0, 1, 1) }
      END { for (path in marks) {
        if (marks[path] == "G") print "0 " id "\t" path > (to "/gone")
        else print path > (to (marks[path] == "S" ? "/stored" : "/large")) } }'
  while IFS= read -r path; do
    name=./$(printf %s "$path" | tr '\001' '\n')
    printf "160000 %0""$digits""x%0""$digits""x\t" $(stat -c '%s %Y' "$name" 2>/dev/null || stat -f '%z %m' "$name" 2>/dev/null)
    printf '%s\n' "$path"
  done < "$store/large" >> "$store/gone"
  if [ -s "$store/gone" ]; then fields < "$store/gone" | kept update-index -z --index-info; fi
  if [ -s "$store/stored" ]; then sort "$store/stored" | fields | kept update-index -z --add --remove --replace --stdin; fi
fi

if [ -n "$settled" ]; then tree=$previous; else tree=$(kept write-tree); fi
printf '%s\0' "$tree"
if [ -z "$previous" ]; then [ ! -s "$store/stored" ] || grep -E '(^|/)[.]gitignore$' "$store/stored" | fields
elif [ "$tree" != "$previous" ]; then kept diff-tree -r -z --raw --no-abbrev --no-renames "$previous" "$tree"; fi`;

export interface Snapshotter {
  readonly snapshot: Effect.Effect<Snapshot, WorkspaceError>;
  /** The changes between two snapshots that this one took in that order, which it knows without asking git. */
  readonly knownChanges: (from: Snapshot, to: Snapshot) => ReadonlyArray<Change> | undefined;
  /** Git's arguments for the pinned ignore rules. They hold once a snapshot has been taken. */
  readonly ignoreArguments: ReadonlyArray<string>;
}

/** Snapshots the repository by content. In a new store, the first snapshot pins the ignore rules. */
export const makeSnapshotter = (store: Store, ownPaths: ReadonlyArray<string>, isNew: boolean): Snapshotter => {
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
      textInStore(store, SNAPSHOT, [previous, settled ? "settled" : "", ownPaths.join("\n"), ...rules]),
      splitNul,
    );

  const first = Effect.gen(function* () {
    const tracked = yield* createStore(store);
    const [tree = "", ...entered] = yield* take("", rulesWith("--exclude-per-directory=.gitignore"));
    const ignoreFiles = yield* folderReader(workspace, repository.top)([...tracked, ...entered]);
    yield* workspace.writeFile(`${folder}/ignore`, flattenIgnoreFiles(ignoreFiles));
    return [tree];
  });

  const snapshot = Effect.gen(function* () {
    const previous = taken.at(-1)?.tree;
    const taking = previous === undefined && isNew ? first : take(previous ?? "", pinned);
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
