import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { guardPath } from "./guard.ts";
import { commandOutput, defineTool, refuse, type Tool } from "./tool.ts";

// Each line tries one linter that the project has installed. None is fetched, and none may fix or cache.
const LINT = `
file=./$1
local_bin() {
  dir=$(cd "$(dirname "$file")" && pwd)
  while :; do
    for bin in node_modules/.bin .venv/bin venv/bin; do
      if [ -x "$dir/$bin/$1" ]; then name=$1; shift; exec "$dir/$bin/$name" "$@"; fi
    done
    [ "$dir" != / ] || return 0
    dir=$(dirname "$dir")
  done
}
any_bin() { local_bin "$@"; if command -v "$1" > /dev/null; then exec "$@"; fi; }
case $file in
  *.js | *.jsx | *.[cm]js | *.ts | *.tsx | *.[cm]ts | *.vue | *.svelte)
    if [ -e biome.json ] || [ -e biome.jsonc ]; then local_bin biome lint "$file"; fi
    local_bin eslint "$file"; local_bin oxlint "$file"; local_bin biome lint "$file" ;;
  *.py)
    if [ -e .flake8 ]; then any_bin flake8 "$file"; fi
    any_bin ruff check --no-fix --no-cache "$file"; any_bin flake8 "$file"; any_bin pylint --persistent=n "$file" ;;
  *.go) any_bin go vet "$(dirname "$file")" ;;
  *.rs) any_bin env CARGO_TARGET_DIR="$2" cargo clippy --quiet --frozen ;;
  *.rb) any_bin rubocop --cache false "$file" ;;
  *.sh | *.bash) any_bin shellcheck "$file" ;;
esac
echo "No linter for this kind of file is installed in the project."
exit 127`;

export const lintFileTool: Tool = defineTool({
  name: "lint_file",
  description: "Run the project's linter on a file.",
  category: "read",
  effect: "reads",
  input: { path: Schema.String },
  prepare: Effect.fnUntraced(function* ({ path: given }, context) {
    if (!context.trusted)
      return yield* refuse("A linter runs the repository's own code. The user can allow that with `mouser trust`.");
    const { path, subjects } = yield* guardPath(context, given, "read");
    const run = context.workspace.scratch.pipe(
      Effect.flatMap((scratch) =>
        commandOutput(context, ["sh", "-c", LINT, "lint", path, scratch], { timeoutMs: 60_000 }),
      ),
      Effect.scoped,
    );
    return { subjects, run };
  }),
});
