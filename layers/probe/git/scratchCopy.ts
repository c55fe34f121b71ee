import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { Override, Snapshot } from "../../../services/Probe.ts";
import type { WorkspaceError } from "../../../services/Workspace.ts";
import { joinNul, splitNul } from "../../../src/text/bytes.ts";
import { baseName, joinPath, within } from "../../../src/text/paths.ts";
import { script } from "../../../src/workspace/commands.ts";
import { OVERLAID_INDEX } from "./objects.ts";
import { indexInfo, type Store, textInStore } from "./store.ts";

/** Ignored files and folders up to this size are copied, so that a build in the copy leaves the real ones alone. */
const LARGEST_COPIED_KIB = 64 * 1024;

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

const BORROW = String.raw`
top=$1; copy=$2; shift 2
# Packages are linked one by one. A link among them is copied, so that a workspace package resolves inside the copy.
packages() {
  mkdir -p "$2"
  find "$1" -mindepth 1 -maxdepth 1 -type l -exec sh -c 'cp -P "$@" "$0"' "$2" {} +
  find "$1" -mindepth 1 -maxdepth 1 ! -type l ! -name '@*' ! -name .bin ! -name .cache ! -name '.vite*' \
    -exec sh -c 'ln -s "$@" "$0"' "$2" {} +
  for scope in "$1"/@* "$1/.bin"; do
    if [ -d "$scope" ] && [ ! -L "$scope" ]; then (packages "$scope" "$2/$(basename "$scope")"); fi
  done
}
for path; do
  from=$top/$path; to=$copy/$path
  [ -e "$from" ] || continue
  rmdir "$to" 2>/dev/null
  if [ -e "$to" ] || [ -L "$to" ] || ! mkdir -p "$(dirname "$to")"; then continue; fi
  case /$path in
    */node_modules) packages "$from/" "$to" ;;
    */vendor | */.yarn | */.tox | */deps) ln -s "$from" "$to" ;;
    *) if [ -f "$from/pyvenv.cfg" ] || [ "$(du -sk "$from" | cut -f1)" -gt ${LARGEST_COPIED_KIB} ]; then
         case /$path in */build | */dist | */out | */.next) ;; *) ln -s "$from" "$to" ;; esac
       else cp -RPp "$from" "$to"; fi ;;
  esac
done
exit 0`;

// These would hand the copy results that were built from the files it is meant to replace.
const STALE =
  /(?:^|\/)(?:target|\.gradle|__pycache__|\.(?:pytest|mypy|ruff)_cache|\.turbo|coverage)(?:\/|$)|\.(?:pyc|o|class|tsbuildinfo)$/;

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
  const borrowed = splitNul(listed)
    .map((path) => joinPath(path))
    .filter((path) => !STALE.test(path) && within(joinPath(repository.top, path), store.folder) === undefined);
  if (borrowed.length > 0) {
    yield* script(workspace, 'xargs -0 sh -c "$1" mouser "$2" "$3"', [BORROW, repository.top, copy], {
      stdin: joinNul(borrowed),
    });
  }
  return copy;
});
