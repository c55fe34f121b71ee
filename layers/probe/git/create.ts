import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Schema from "effect/Schema";
import type { WorkspaceError } from "../../../services/Workspace.ts";
import { baseName } from "../../../src/text/paths.ts";
import { DOLLAR, type Store, textInStore } from "./store.ts";

const CREATE = String.raw`
command -v git >/dev/null || { echo "git was not found. Install it, or put it on PATH." >&2; exit 1; }
umask 077
mkdir -p "$store/refs" "$store/info" "$store/objects/pack"
echo 'ref: refs/heads/none' > "$store/HEAD"
echo '* -text -eol -filter -ident -working-tree-encoding' > "$store/info/attributes"
: > "$store/excludes"
format=sha1; converts=; global=${DOLLAR}{XDG_CONFIG_HOME:-$HOME/.config}/git/ignore
if [ "$1" = git ]; then
  git config --get-regexp '^core\.(autocrlf|attributesfile|excludesfile)$' > "$store/settings" &
  git rev-parse --show-object-format --git-path index --git-path objects --git-path info/exclude > "$store/paths"
  wait $! || :
  { read -r format; read -r own_index; read -r objects; read -r exclude; } < "$store/paths"
  while read -r key value; do
    if [ "$key" = core.excludesfile ]; then global=$(git config --path "$key"); elif [ "$value" != false ]; then converts=yes; fi
  done < "$store/settings"
  for rules in "$global" "$exclude"; do
    if [ -f "$rules" ]; then while IFS= read -r rule || [ -n "$rule" ]; do printf '%s\n' "$rule"; done < "$rules"; fi
  done > "$store/excludes"
fi
printf '%s\n' '[core]' 'repositoryformatversion = 1' 'compression = 1' 'fsync = none' 'precomposeunicode = true' \
  'quotePath = false' 'splitIndex = true' '[index]' 'skipHash = true' '[extensions]' "objectformat = $format" > "$store/config"
[ "$1" = git ] || exit 0

# Hashing every file afresh is slow, so the store starts from the repository's objects and index.
# The index comes first, so that it names no object that is newer than the copy. Its time tells git what it may trust.
[ ! -f "$own_index" ] || cp -p "$own_index" "$store/index"
if [ -s "$objects/info/alternates" ] || ! cp -RlL "$objects/." "$store/objects" 2>/dev/null; then
  rm -rf "$store/objects"
  mkdir -p "$store/objects/pack"
  git ls-files -s | sed -n 's/^1[02].... \([0-9a-f]*\).*/\1/p' |
    git pack-objects -q --window=0 --missing=allow-any --stdout | kept index-pack --stdin > /dev/null
fi
[ -f "$store/index" ] || exit 0
for shared in "${DOLLAR}{own_index%/*}"/sharedindex.*; do if [ -f "$shared" ]; then cp -p "$shared" "$store/"; fi; done

kept ls-files -v -s | LC_ALL=C grep -E '^[^H]|^H 160000|\.git(ignore|attributes)"?$' > "$store/odd" || :
while read -r flag mode id _ name; do
  # A submodule is dropped, so that its files are taken instead. Entering a file again clears the flags that hide its edits.
  if [ "$mode" = 160000 ]; then mode=0; fi
  if [ "$flag" != H ] || [ "$mode" = 0 ]; then printf '%s %s\t%s\n' "$mode" "$id" "$name" >&3; fi
  case $name in *.gitattributes | *.gitattributes\") converts=yes ;; *.gitignore | *.gitignore\") printf '%s\n' "$name" ;; esac
done < "$store/odd" 3> "$store/again"
# Where git converts files, its blobs are not their bytes, and their sizes show it.
if [ -n "$converts" ]; then
  kept ls-files -s --debug | awk '/^1[02]/ { id = $2; entry = $0 } /^  size: / && id { print id, $2, entry; id = "" }' |
    kept cat-file --batch-check='%(objectsize) %(rest)' | awk '$1 != $2 && NF > 2 { sub(/^[^ ]* [^ ]* /, ""); print }' >> "$store/again"
fi
[ ! -s "$store/again" ] || kept update-index --index-info < "$store/again"`;

// Git quotes an odd name much as JSON does.
const unquote = (line: string): string =>
  Option.getOrElse(Schema.decodeOption(Schema.fromJsonString(Schema.String))(line), () => line);

/** Creates the store, and returns the `.gitignore` files that the repository tracks. */
export const createStore = (store: Store): Effect.Effect<ReadonlyArray<string>, WorkspaceError> =>
  Effect.map(textInStore(store, CREATE, [store.repository.isGit ? "git" : "plain"]), (output) =>
    output
      .split("\n")
      .map(unquote)
      .filter((path) => baseName(path) === ".gitignore"),
  );
