import { pathToFileURL } from "node:url";
import * as Effect from "effect/Effect";
import * as Rec from "effect/Record";
import type * as Scope from "effect/Scope";
import type { EngineError } from "../../../services/Engine.ts";
import type { WorkspaceError, WorkspaceService } from "../../../services/Workspace.ts";
import { askingPlugin } from "../../../src/opencode/askingPlugin.ts";
import { pluginsOff, QUICK_INSTALL, usersConfig, type Variables, withPlugin } from "../../../src/opencode/loading.ts";
import { restricts } from "../../../src/opencode/permissions.ts";
import { projectConfigPaths, undoSchemaLines } from "../../../src/opencode/projectConfig.ts";
import { rulesFor } from "../../../src/policy/permissions.ts";
import { splitNul, toText } from "../../../src/text/bytes.ts";
import { script } from "../../../src/workspace/commands.ts";
import type { AcpOptions } from "./options.ts";

export const isOpenCode = (command: string): boolean =>
  /(?:^|[\s/])opencode(?:-ai)?(?:@\S+)?["']?\s+acp\b/.test(command);

const INHERITED = ["OPENCODE_CONFIG_CONTENT", "OPENCODE_PURE", ...Object.keys(QUICK_INSTALL)];
const PRINT_INHERITED = `printf '%s\\0' ${INHERITED.map((name) => `"$${name}"`).join(" ")}`;

/** By itself OpenCode asks about nothing. With these variables it asks about whatever the policy might refuse. */
export const openCodeVariables = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  { command, policy }: AcpOptions,
): Effect.fn.Return<Variables, WorkspaceError | EngineError, Scope.Scope> {
  if (/\s--pure\b/.test(command)) return yield* pluginsOff("--pure");
  // The agent starts on the workspace's side, whose environment may not be this process's.
  const values = splitNul(toText(yield* script(workspace, PRINT_INHERITED, [], { secrets: "all" })));
  const env = Object.fromEntries(INHERITED.map((name, index) => [name, values[index]]));
  const added = Rec.filter(QUICK_INSTALL, (_, name) => !env[name]);
  const looking = (["read", "grep"] as const).filter((tool) => restricts(rulesFor(policy.permissions, tool)));
  const plugin = `${yield* workspace.scratch}/mouser.js`;
  yield* workspace.writeFile(plugin, askingPlugin(["bash", "edit", ...looking], added));
  const config = withPlugin(yield* usersConfig(env), pathToFileURL(plugin).href);
  return { ...added, OPENCODE_CONFIG_CONTENT: JSON.stringify(config) };
});

/** Undoes, with the scope, what OpenCode writes into the settings that it loads. */
export const guardOpenCodeSettings = (workspace: WorkspaceService): Effect.Effect<void, WorkspaceError, Scope.Scope> =>
  Effect.flatMap(projectConfigPaths(workspace), (paths) => undoSchemaLines(workspace, paths));
