import type * as Effect from "effect/Effect";
import type { WorkspaceError, WorkspaceService } from "../../../services/Workspace.ts";
import { baseName } from "../../../src/text/paths.ts";
import { script } from "../../../src/workspace/commands.ts";
import type { Repository } from "../../../src/workspace/repository.ts";

/** Where a copy of the repository goes within a folder. Some tools take a project's name from its folder. */
export const copyPath = (folder: string, { top }: Repository): string => `${folder}/${baseName(top) || "root"}`;

// Several at once take half the time of one. A check may have left folders that cannot be written to.
const DELETE = `
find "$1" -mindepth 2 -maxdepth 2 -print0 2>/dev/null | xargs -0 -P 4 -n 8 rm -rf 2>/dev/null
rm -rf "$1" 2>/dev/null || { chmod -R u+rwX "$1" && rm -rf "$1"; }`;

export const deleteCopy = (workspace: WorkspaceService, copy: string): Effect.Effect<void, WorkspaceError> =>
  script(workspace, DELETE, [copy]);
