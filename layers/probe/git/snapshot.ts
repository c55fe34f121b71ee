import * as Effect from "effect/Effect";
import * as Semaphore from "effect/Semaphore";
import type { Change, FileVersion, Snapshot } from "../../../services/Probe.ts";
import type { FileStat, WorkspaceError } from "../../../services/Workspace.ts";
import { joinNul, splitNul, toBytes, toText } from "../../../src/text/bytes.ts";
import { baseName, within } from "../../../src/text/paths.ts";
import { folderReader } from "../../../src/workspace/reader.ts";
import { flattenIgnoreFiles, overridingRules } from "./ignoreRules.ts";
import { createStore, indexInfo, inStore, parseRawDiff, type Store, textInStore } from "./store.ts";

/** Larger files are fingerprinted by size and time, and not stored. */
export const LARGEST_STORED_BYTES = 32 * 1024 * 1024;

// The two walks run side by side. An empty field parts their output.
const SCAN = String.raw`
rm -f "$store/index.lock"
kept ls-files -z --others "$@" > "$store/untracked" &
kept diff-files -z --raw --no-abbrev --no-renames --ignore-submodules=dirty
wait $!
printf '\0'
cat "$store/untracked"`;

// Git looks into a nested repository only if the index already has a file there. The next scan drops this one.
const OPEN_NESTED = "kept update-index -z --index-info";
const PLACEHOLDER = ".mouser-placeholder";

const COMMIT = `
cat > "$store/input"
if [ "$1" -gt 0 ]; then head -c "$1" "$store/input" | kept update-index -z --index-info; fi
if [ "$2" -gt 0 ]; then tail -c "$2" "$store/input" | kept update-index -z --add --remove --replace --stdin; fi
kept write-tree`;

interface Scan {
  readonly modified: ReadonlyArray<Change>;
  readonly untracked: ReadonlyArray<string>;
}

const fingerprintOf = ({ size, modifiedMs }: FileStat, idLength: number): FileVersion => ({
  kind: "large",
  id: [size, Math.floor(Math.abs(modifiedMs))].map((part) => part.toString(16).padStart(idLength / 2, "0")).join(""),
});

export interface Snapshotter {
  readonly snapshot: Effect.Effect<Snapshot, WorkspaceError>;
  /** Git's arguments for the pinned ignore rules. They hold once a snapshot has been taken. */
  readonly ignoreArguments: ReadonlyArray<string>;
}

/** Snapshots the repository by content. The first snapshot creates the store and pins the ignore rules. */
export const makeSnapshotter = (store: Store, ownPaths: ReadonlyArray<string>): Snapshotter => {
  const { workspace, repository, folder } = store;
  const overriding = overridingRules(ownPaths);
  const pinnedFile = `${folder}/ignore`;
  const pinned = [`--exclude-from=${folder}/excludes`, `--exclude-from=${pinnedFile}`, ...overriding];
  const live = [`--exclude-from=${folder}/excludes`, "--exclude-per-directory=.gitignore", ...overriding];
  const isOwn = (path: string): boolean => ownPaths.some((own) => within(own, path) !== undefined);
  let idLength: number | undefined;
  let latest: Snapshot | undefined;

  const scan = Effect.fnUntraced(function* (
    rules: ReadonlyArray<string>,
    length: number,
    opened: ReadonlyArray<string> = [],
  ): Effect.fn.Return<Scan, WorkspaceError> {
    const fields = splitNul(yield* textInStore(store, SCAN, rules));
    const divide = fields.indexOf("");
    const untracked = fields.slice(divide + 1);
    const nested = untracked.filter((path) => path.endsWith("/") && !opened.includes(path));
    if (nested.length === 0) return { modified: parseRawDiff(fields.slice(0, divide)), untracked };
    const marker: FileVersion = { kind: "file", id: "1".repeat(length) };
    const markers = nested.map((path) => [path + PLACEHOLDER, marker] as const);
    latest = undefined;
    yield* inStore(store, OPEN_NESTED, [], indexInfo(markers, length));
    return yield* scan(rules, length, [...opened, ...nested]);
  });

  const commit = Effect.fnUntraced(function* (
    { modified, untracked }: Scan,
    length: number,
  ): Effect.fn.Return<Snapshot, WorkspaceError> {
    const known = new Map([
      ...modified.map(({ path, before }) => [path, before] as const),
      ...untracked.map((path) => [path, null] as const),
    ]);
    // Git reports a file that now lies behind a link as gone, though its path still leads somewhere.
    const gone = new Set(modified.filter(({ after }) => after === null).map(({ path }) => path));
    const paths = [...known.keys()].filter((path) => !isOwn(path));
    const stats = paths.length > 0 ? yield* workspace.stat(paths.map((path) => `${repository.top}/${path}`)) : [];
    const entered = new Map<string, FileVersion | null>();
    const hashed: Array<string> = [];
    for (const [index, path] of paths.entries()) {
      const stat = stats[index];
      if (gone.has(path) || (stat?.kind !== "file" && stat?.kind !== "link")) {
        if (known.get(path) || gone.has(path)) entered.set(path, null);
      } else if (stat.size <= LARGEST_STORED_BYTES) hashed.push(path);
      else if (known.get(path)?.id !== fingerprintOf(stat, length).id) entered.set(path, fingerprintOf(stat, length));
    }
    if (latest !== undefined && entered.size === 0 && hashed.length === 0) return latest;
    const parts = [indexInfo(entered, length), joinNul(hashed)];
    latest = undefined;
    latest = (yield* textInStore(
      store,
      COMMIT,
      parts.map((part) => `${toBytes(part).length}`),
      parts.join(""),
    )).trim();
    return latest;
  });

  const first = Effect.gen(function* () {
    const created = yield* createStore(store);
    const found = yield* scan(live, created.idLength);
    const ignoreFiles = [...created.ignoreFiles, ...found.untracked.filter((path) => baseName(path) === ".gitignore")];
    const rules = flattenIgnoreFiles(yield* folderReader(workspace, repository.top)(ignoreFiles));
    yield* workspace.writeFile(pinnedFile, rules);
    idLength = created.idLength;
    return yield* commit(found, idLength);
  });

  const snapshot = Effect.gen(function* () {
    if (idLength === undefined) {
      const [config, rules] = yield* workspace.readFiles([`${folder}/config`, pinnedFile]);
      if (!config || !rules) return yield* first;
      idLength = toText(config).includes("sha256") ? 64 : 40;
    }
    return yield* commit(yield* scan(pinned, idLength), idLength);
  });

  return { snapshot: Semaphore.makeUnsafe(1).withPermit(snapshot), ignoreArguments: pinned };
};
