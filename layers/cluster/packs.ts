import * as Effect from "effect/Effect";
import { WorkspaceError, type WorkspaceService } from "../../services/Workspace.ts";
import { toText } from "../../src/text/bytes.ts";

/** The most that one step may add to the database, before compression. */
export const LARGEST_STEP_BYTES: number = 256 * 1024 * 1024;

/** Runs a script in which the shell function `kept` is git on one object store. */
export type InObjects = (
  source: string,
  args: ReadonlyArray<string>,
  stdin?: string,
) => Effect.Effect<Uint8Array, WorkspaceError>;

// The objects are printed as they are, since a key cannot be seen in a pack.
const PACK = `
kept rev-list --objects --no-object-names --stdin > "$1.list"
kept cat-file --batch-check='%(objectsize)' < "$1.list" | awk '{ sum += $1 } END { exit sum > ${LARGEST_STEP_BYTES} }' ||
  { echo "the files that differ from the starting commit are over ${LARGEST_STEP_BYTES / 2 ** 20} MiB" >&2; exit 1; }
kept pack-objects -q --stdout < "$1.list" > "$1"
kept cat-file --batch < "$1.list"`;

const UNPACK = 'kept index-pack --stdin < "$1" > /dev/null';

export interface Packer {
  /** All that `wanted` reaches and `known` does not. */
  readonly pack: (
    wanted: ReadonlyArray<string>,
    known: ReadonlyArray<string>,
  ) => Effect.Effect<Uint8Array, WorkspaceError>;
  readonly unpack: (packs: ReadonlyArray<Uint8Array>) => Effect.Effect<void, WorkspaceError>;
}

/** Moves git objects in and out of one store, by way of `file`. */
export const makePacker = (workspace: WorkspaceService, inObjects: InObjects, file: string): Packer => ({
  pack: Effect.fnUntraced(function* (wanted, known) {
    const request = [...wanted, ...known.map((id) => `^${id}`)].map((line) => `${line}\n`).join("");
    const content = toText(yield* inObjects(PACK, [file], request));
    if (workspace.redact(content) !== content) {
      const message = "a changed file holds one of the worker's keys, so it is neither stored nor pushed";
      return yield* new WorkspaceError({ reason: "Io", message });
    }
    const [pack] = yield* workspace.readFiles([file]);
    return pack ?? (yield* new WorkspaceError({ reason: "Io", message: `${file} has been deleted` }));
  }),
  unpack: (packs) =>
    Effect.forEach(packs, (pack) => Effect.andThen(workspace.writeFile(file, pack), inObjects(UNPACK, [file])), {
      discard: true,
    }),
});
