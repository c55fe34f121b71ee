import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { Override, Snapshot } from "../../../services/Probe.ts";
import type { WorkspaceError } from "../../../services/Workspace.ts";
import { splitNul } from "../../../src/text/bytes.ts";
import { baseName } from "../../../src/text/paths.ts";
import { borrow } from "./borrow.ts";
import { OVERLAID_INDEX } from "./objects.ts";
import { indexInfo, type Store, textInStore } from "./store.ts";

const CHECK_OUT = String.raw`
copy=$2
${OVERLAID_INDEX}
mkdir -p "$copy"
# Checks may ask git about the repository, so the copy gets one of its own that borrows the objects.
if [ -n "$3" ] && git clone -q --shared --no-checkout -c core.hooksPath=/dev/null . "$copy" 2>/dev/null; then
  git -C "$copy" read-tree HEAD 2>/dev/null || :
fi
kept checkout-index -a -f --prefix="$copy/"
shift 3
# What is too large to store is borrowed like an ignored file.
kept ls-files -z -s | tr '\0\n' '\n\0' | sed -n 's/^160000 [0-9a-f]* 0.//p' | tr '\0\n' '\n\0'
index=
kept ls-files -z --others --ignored --directory "$@"`;

export const scratchCopy = Effect.fnUntraced(function* (
  store: Store,
  ignoreArguments: ReadonlyArray<string>,
  snapshot: Snapshot,
  overrides: ReadonlyMap<string, Override>,
): Effect.fn.Return<string, WorkspaceError, Scope.Scope> {
  const { workspace, repository } = store;
  // Some tools take a project's name from its folder.
  const copy = `${yield* workspace.scratch}/${baseName(repository.top) || "root"}`;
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
