import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { Override, Snapshot } from "../../../services/Probe.ts";
import type { WorkspaceError } from "../../../services/Workspace.ts";
import { splitNul } from "../../../src/text/bytes.ts";
import { borrow, LIST_UNSTORED } from "./borrow.ts";
import { copyPath, deleteCopy } from "./copyFolder.ts";
import { OVERLAID_INDEX } from "./objects.ts";
import { indexInfo, type Store, textInStore } from "./store.ts";

const CHECK_OUT = `
copy=$2
${OVERLAID_INDEX}
mkdir -p "$copy"
# Checks may ask git about the repository, so the copy gets one of its own that borrows the objects.
if [ -n "$3" ] && git clone -q --shared --no-checkout -c core.hooksPath=/dev/null . "$copy" 2>/dev/null; then
  git -C "$copy" read-tree HEAD 2>/dev/null || :
fi
kept -c checkout.workers=0 checkout-index -a -f --prefix="$copy/"
shift 3
${LIST_UNSTORED}`;

export const scratchCopy = Effect.fnUntraced(function* (
  store: Store,
  ignoreArguments: ReadonlyArray<string>,
  snapshot: Snapshot,
  overrides: ReadonlyMap<string, Override>,
): Effect.fn.Return<string, WorkspaceError, Scope.Scope> {
  const { workspace, repository } = store;
  const copy = copyPath(yield* workspace.scratch, repository);
  // This is quicker than leaving it to the scratch folder, unless it costs a round trip.
  if (!workspace.remote) yield* Effect.addFinalizer(() => Effect.ignore(deleteCopy(workspace, copy)));
  const versions = [...overrides].map(
    ([path, override]) => [path, typeof override === "string" ? null : override] as const,
  );
  const listed = yield* textInStore(
    store,
    CHECK_OUT,
    [snapshot, copy, repository.head ?? "", ...ignoreArguments],
    indexInfo(versions, snapshot.length),
  );
  for (const [path, override] of overrides) {
    if (typeof override === "string") yield* workspace.writeFile(`${copy}/${path}`, override);
  }
  yield* borrow(store, splitNul(listed), copy);
  return copy;
});
