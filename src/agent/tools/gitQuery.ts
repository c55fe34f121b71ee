import * as Effect from "effect/Effect";
import type { WorkspaceError } from "../../../services/Workspace.ts";
import { runBounded } from "../../workspace/commands.ts";
import type { ToolContext, ToolOutput } from "./tool.ts";

// A repository's own settings can name programs for git to start, and a plain `status` rewrites the index.
const QUERY = `
if [ "$1" != trusted ]; then
  export GIT_CONFIG_COUNT=0
  while read -r key; do
    [ -n "$key" ] || continue
    export "GIT_CONFIG_KEY_$GIT_CONFIG_COUNT=$key" "GIT_CONFIG_VALUE_$GIT_CONFIG_COUNT="
    GIT_CONFIG_COUNT=$((GIT_CONFIG_COUNT + 1))
  done <<END
$(git config --name-only --get-regexp '^filter[.]')
END
fi
shift
exec git --no-optional-locks --no-pager -c core.fsmonitor=false -c color.ui=false -c diff.autoRefreshIndex=false "$@"`;

/** Asks git something without letting it write or start anything. */
export const gitQuery = (
  context: ToolContext,
  args: ReadonlyArray<string>,
): Effect.Effect<ToolOutput, WorkspaceError> =>
  Effect.map(
    runBounded(context.workspace, ["sh", "-c", QUERY, "git", context.trusted ? "trusted" : "", ...args], {
      timeoutMs: 60_000,
      keep: { head: 8000, tail: 4000 },
      advice: "ask for one path at a time",
    }),
    ({ code, output }) => ({ ok: code === 0, text: output.trimEnd() || "No changes." }),
  );
