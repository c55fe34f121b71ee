import * as Effect from "effect/Effect";
import type { Change, Snapshot } from "../../../services/Probe.ts";
import type { WorkspaceError } from "../../../services/Workspace.ts";
import { splitNul, toText } from "../../../src/text/bytes.ts";
import { inStore, parseRawDiff, type Store, textInStore } from "./store.ts";

export const changesBetween = (
  store: Store,
  from: Snapshot,
  to: Snapshot,
): Effect.Effect<ReadonlyArray<Change>, WorkspaceError> =>
  from === to
    ? Effect.succeed([])
    : Effect.map(textInStore(store, 'kept diff-tree -r -z --raw --no-abbrev --no-renames "$@"', [from, to]), (output) =>
        parseRawDiff(splitNul(output)),
      );

// The repository's own attributes could call a file binary, and so keep its changes from a reader.
const PATCH = `
empty=$store/empty; mkdir -p "$empty"; cd "$empty"; top=$empty; index=$empty/none
kept -c core.quotePath=false diff-tree -r -p -M --no-color "$@"`;

export const patchBetween = (store: Store, from: Snapshot, to: Snapshot): Effect.Effect<string, WorkspaceError> =>
  Effect.map(textInStore(store, PATCH, [from, to]), store.workspace.redact);

const NEWLINE = 10;

/** The texts of objects, keyed by the first half of each pair. A tree reads as empty. */
export const readObjects = Effect.fnUntraced(function* (
  store: Store,
  named: ReadonlyArray<readonly [key: string, object: string]>,
): Effect.fn.Return<ReadonlyMap<string, string>, WorkspaceError> {
  // The request has one name to a line.
  const asked = named.filter(([, object]) => !/[\r\n]/.test(object));
  const texts = new Map<string, string>();
  if (asked.length === 0) return texts;
  const request = asked.map(([, object]) => `${object}\n`).join("");
  const output = yield* inStore(
    store,
    "kept cat-file --batch='%(objecttype) %(objectsize)' --follow-symlinks",
    [],
    request,
  );
  let at = 0;
  for (const [key] of asked) {
    const end = output.indexOf(NEWLINE, at);
    const [, type, size] = /^(\w+) (\d+)$/.exec(toText(output.subarray(at, end))) ?? [];
    at = end + 1;
    if (size === undefined) continue;
    if (type === "blob") texts.set(key, toText(output.subarray(at, at + Number(size))));
    if (type === "tree" && key.endsWith("/")) texts.set(key, "");
    at += Number(size) + 1;
  }
  return texts;
});

/** Shell that leaves `$index` holding the snapshot `$1`, with the entries on standard input laid over it. */
export const OVERLAID_INDEX = `
index=$store/index.$$
trap 'rm -f "$store/index.$$"' EXIT
kept -c core.splitIndex=false read-tree "$1"
kept -c core.splitIndex=false update-index -z --index-info`;
