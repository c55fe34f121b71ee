import * as Effect from "effect/Effect";
import type { WorkspaceError, WorkspaceService } from "../../services/Workspace.ts";
import { toText } from "../text/bytes.ts";
import { within } from "../text/paths.ts";
import { script } from "./commands.ts";

export interface Repository {
  /** The top of the repository, or the workspace itself where there is none. */
  readonly top: string;
  readonly prefix: string;
  readonly head: string | null;
  readonly isGit: boolean;
}

// A folder that its repository ignores, as under a home folder kept in git, stands alone.
const LOCATE = `
found=$(git rev-parse --show-toplevel --verify -q HEAD 2>/dev/null)
[ -n "$found" ] || exit 0
[ -e .git ] || ! git -c core.fsmonitor=false check-ignore -q . || exit 0
printf '%s' "$found"`;

export const locateRepository = (workspace: WorkspaceService): Effect.Effect<Repository, WorkspaceError> =>
  Effect.map(script(workspace, LOCATE), (output) => {
    const [, top = "", head = null] = /^(.*?)(?:\n([0-9a-f]{40,}))?$/s.exec(toText(output)) ?? [];
    const prefix = top === "" ? undefined : within(top, workspace.root);
    return prefix === undefined
      ? { top: workspace.root, prefix: "", head: null, isGit: false }
      : { top, prefix, head, isGit: true };
  });

/** The commit that is checked out, or `null` without one. */
export const headSha = (workspace: WorkspaceService): Effect.Effect<string | null, WorkspaceError> =>
  Effect.map(locateRepository(workspace), ({ head }) => head);
