import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Struct from "effect/Struct";
import type { Change, FileVersion } from "../../../services/Probe.ts";
import type { WorkspaceError, WorkspaceService } from "../../../services/Workspace.ts";
import { joinNul, toText } from "../../../src/text/bytes.ts";
import { script } from "../../../src/workspace/commands.ts";
import type { Repository } from "../../../src/workspace/repository.ts";

/** A private git directory whose work tree is the user's repository. It outlives `rm -rf .git`. */
export interface Store {
  readonly workspace: WorkspaceService;
  readonly repository: Repository;
  readonly folder: string;
}

/**
 * Scripts run at the top of the repository. In them `git` is the user's own, with their settings, and `kept` is git on
 * the store, with nobody's: no filter, hook or monitor that a repository sets up has a say in a snapshot.
 */
const PRELUDE = `
set -e
store=$1; top=$2; shift 2
cd "$top"
kept() {
  GIT_DIR=$store GIT_WORK_TREE=$top GIT_INDEX_FILE=\${index:-$store/index} GIT_OBJECT_DIRECTORY=$store/objects \\
    GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_COUNT=0 GIT_CONFIG_PARAMETERS= git "$@"
}
index=
`;

export const inStore = (
  { workspace, repository, folder }: Store,
  source: string,
  args: ReadonlyArray<string> = [],
  stdin?: string,
): Effect.Effect<Uint8Array, WorkspaceError> =>
  script(workspace, PRELUDE + source, [folder, repository.top, ...args], { cwd: "/", stdin }).pipe(
    // Neither git nor the shell always says that the disk is full. A write of Mouser's own does.
    Effect.tapError(() => workspace.writeFile(`${folder}/room`, new Uint8Array(65_536))),
  );

export const textInStore = (...call: Parameters<typeof inStore>): Effect.Effect<string, WorkspaceError> =>
  Effect.map(inStore(...call), toText);

// A large file is entered as a submodule, since that is the one kind of entry which needs no object.
const MODES: Readonly<Record<FileVersion["kind"], string>> = {
  file: "100644",
  executable: "100755",
  link: "120000",
  large: "160000",
};

const versionOf = (mode: string | undefined, id = ""): FileVersion | null => {
  const kind = Struct.keys(MODES).find((candidate) => MODES[candidate] === mode);
  return kind ? { kind, id } : null;
};

/** Reads the output of git's `--raw -z`. */
export const parseRawDiff = (fields: ReadonlyArray<string>): Array<Change> =>
  Arr.chunksOf(fields, 2).map(([header, path = ""]) => {
    const [beforeMode, afterMode, beforeId, afterId] = header.slice(1).split(" ");
    return { path, before: versionOf(beforeMode, beforeId), after: versionOf(afterMode, afterId) };
  });

/** The input of `git update-index -z --index-info`. Ids are as long as the snapshot's own. */
export const indexInfo = (entries: Iterable<readonly [string, FileVersion | null]>, idLength: number): string =>
  joinNul(
    Array.from(entries, ([path, version]) =>
      version ? `${MODES[version.kind]} ${version.id}\t${path}` : `0 ${"0".repeat(idLength)}\t${path}`,
    ),
  );

/** For a shell's `${...}` in a raw template. */
export const DOLLAR = "$";
