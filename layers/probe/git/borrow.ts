import * as Effect from "effect/Effect";
import type { WorkspaceError } from "../../../services/Workspace.ts";
import { joinNul } from "../../../src/text/bytes.ts";
import { joinPath, within } from "../../../src/text/paths.ts";
import { script } from "../../../src/workspace/commands.ts";
import type { Store } from "./store.ts";

/** Ignored files and folders up to this size are copied, so that a build in the copy leaves the real ones alone. */
const LARGEST_COPIED_KIB = 64 * 1024;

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

/** Shell that lists what no snapshot holds: files that are too large to store, and those that `$@` ignores. */
export const LIST_UNSTORED = String.raw`
kept ls-files -z -s | tr '\0\n' '\n\0' | sed -n 's/^160000 [0-9a-f]* 0.//p' | tr '\0\n' '\n\0'
index=
kept ls-files -z --others --ignored --directory "$@"`;

// These would hand the copy results that were built from the files it is meant to replace.
const STALE =
  /(?:^|\/)(?:target|\.gradle|__pycache__|\.(?:pytest|mypy|ruff)_cache|\.turbo|coverage)(?:\/|$)|\.(?:pyc|o|class|tsbuildinfo)$/;

/** Makes these files and folders of the repository, which no snapshot holds, usable in a copy of it. */
export const borrow = (
  { workspace, repository, folder }: Store,
  paths: ReadonlyArray<string>,
  copy: string,
): Effect.Effect<void, WorkspaceError> => {
  const borrowed = paths
    .map((path) => joinPath(path))
    .filter((path) => !STALE.test(path) && within(joinPath(repository.top, path), folder) === undefined);
  return borrowed.length === 0
    ? Effect.void
    : script(workspace, 'xargs -0 sh -c "$1" mouser "$2" "$3"', [BORROW, repository.top, copy], {
        stdin: joinNul(borrowed),
      });
};
