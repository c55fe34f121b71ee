import * as DateTime from "effect/DateTime";
import * as Effect from "effect/Effect";
import type { WorkspaceError, WorkspaceService } from "../../services/Workspace.ts";
import { harnessHome } from "./files.ts";

export const PLAN_FILE = "plan/tasks.md";

/** Saves a plan, under a dated title if it has none, and returns where. */
export const savePlan = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  plan: string,
  out?: string,
): Effect.fn.Return<string, WorkspaceError> {
  const path = out ?? (yield* harnessHome(workspace, PLAN_FILE));
  const title = /^#\s/.test(plan.trim()) ? "" : `# Plan (${DateTime.formatIsoDate(yield* DateTime.now)})\n\n`;
  yield* workspace.writeFile(path, `${title}${plan.trim()}\n`);
  return path;
});
