import * as Effect from "effect/Effect";
import type { WorkspaceError, WorkspaceService } from "../../services/Workspace.ts";

// The mark lives in the state folder, where nothing in a repository can put it.
const markOf = (workspace: WorkspaceService): Effect.Effect<string, WorkspaceError> =>
  Effect.map(workspace.stateFolder, (state) => `${state}/trusted`);

/** Whether the user lets `ask`, `plan` and `doctor` start the commands in this folder's settings. */
export const isTrusted = (workspace: WorkspaceService): Effect.Effect<boolean, WorkspaceError> =>
  Effect.map(
    Effect.flatMap(markOf(workspace), (mark) => workspace.stat([mark])),
    ([stat]) => stat !== undefined,
  );

export const setTrusted = (workspace: WorkspaceService, trusted: boolean): Effect.Effect<void, WorkspaceError> =>
  Effect.flatMap(markOf(workspace), (mark) =>
    trusted ? workspace.writeFile(mark, `${workspace.root}\n`) : workspace.remove([mark]),
  );
