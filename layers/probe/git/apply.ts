import * as Effect from "effect/Effect";
import type { Change } from "../../../services/Probe.ts";
import type { WorkspaceError } from "../../../services/Workspace.ts";
import { joinNul } from "../../../src/text/bytes.ts";
import { indexInfo, inStore, type Store } from "./store.ts";

// A folder goes with its last file, as in a checkout.
const DELETE = `xargs -0 sh -c 'for path; do rm -f "$path"; rmdir -p "$(dirname "$path")" 2>/dev/null || :; done' mouser`;

const WRITE = `
index=$store/index.$$
trap 'rm -f "$store/index.$$"' EXIT
kept -c core.splitIndex=false update-index -z --index-info
kept checkout-index -a -f`;

/** Gives files of the repository their `after` versions, and touches nothing else. */
export const applyChanges = Effect.fnUntraced(function* (
  store: Store,
  changes: ReadonlyArray<Change>,
): Effect.fn.Return<void, WorkspaceError> {
  const deleted = changes.filter(({ after }) => after === null).map(({ path }) => `./${path}`);
  const written = changes.flatMap(({ path, after }) =>
    after && after.kind !== "large" ? [[path, after] as const] : [],
  );
  if (deleted.length > 0) yield* inStore(store, DELETE, [], joinNul(deleted));
  if (written.length > 0) yield* inStore(store, WRITE, [], indexInfo(written, 0));
});
