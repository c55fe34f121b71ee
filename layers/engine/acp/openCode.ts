import * as Effect from "effect/Effect";
import * as Rec from "effect/Record";
import type * as Scope from "effect/Scope";
import type { PermissionEntry, Policy } from "../../../services/Policy.ts";
import type { WorkspaceError, WorkspaceService } from "../../../services/Workspace.ts";
import { bashEntry, editEntry } from "../../../src/opencode/permissions.ts";
import { projectConfigPaths, undoSchemaLines } from "../../../src/opencode/projectConfig.ts";
import type { Environment } from "../../workspace/localExec.ts";

export const isOpenCode = (command: string): boolean =>
  /(?:^|[\s/])opencode(?:-ai)?(?:@\S+)?["']?\s+acp\b/.test(command);

/** Only restrictions are passed on, so that none of the user's own is lifted. */
const restrictions = (entry: PermissionEntry, askAll: boolean): PermissionEntry => ({
  ...(askAll && { "*": "ask" }),
  ...Rec.map(
    Rec.filter(typeof entry === "string" ? { "*": entry } : entry, (action) => action !== "allow"),
    () => "ask",
  ),
});

/** By itself OpenCode asks about nothing. This has it ask about whatever the policy might refuse. */
export const openCodeVariables = (policy: Policy, askAll: boolean): Environment => ({
  OPENCODE_PERMISSION: JSON.stringify({
    bash: restrictions(bashEntry(policy), askAll),
    edit: restrictions(editEntry(policy), askAll),
  }),
});

/** Undoes, with the scope, what OpenCode writes into the settings that it loads. */
export const guardOpenCodeSettings = (workspace: WorkspaceService): Effect.Effect<void, WorkspaceError, Scope.Scope> =>
  Effect.flatMap(projectConfigPaths(workspace), (paths) => undoSchemaLines(workspace, paths));
