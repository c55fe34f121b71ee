import * as Effect from "effect/Effect";
import * as Predicate from "effect/Predicate";
import { DEFAULT_POLICY, type PolicyCheck } from "../../services/Policy.ts";
import type { WorkspaceError, WorkspaceService } from "../../services/Workspace.ts";
import { checksFromEcosystem, detectEcosystem } from "../checks/detect.ts";
import { AGENTS_PATHS } from "../checks/discover.ts";
import { harnessPaths } from "../meris.ts";
import { POLICY_PATHS } from "../policy/load.ts";
import { readHarnessFile } from "./files.ts";
import { PROGRESS_FILE } from "./progressNotes.ts";

const { verify, loop, context, permissions } = DEFAULT_POLICY;

const POLICY = {
  version: 1,
  verify: { checks: verify.checks, timeoutSec: verify.timeoutSec },
  loop,
  context,
  permissions: { ...permissions, bash: { "git push*": "deny", "rm -rf *": "deny" } },
};

const agentsFile = (checks: ReadonlyArray<PolicyCheck>): string => `# Notes for agents

Say here how the project is laid out, and which conventions its code follows.

## Definition of Done

Each bullet below that starts with a command in backticks is a check that must pass.

${checks.map(({ command }) => `- \`${command}\`\n`).join("")}`;

const PROGRESS = `# Progress

Keep here what the next session should know. Mouser adds a note at the end when a run does not succeed.
`;

const SKILL = `---
name: fix-a-bug
description: How to take a bug from a report to a fix
---

1. Reproduce the bug with a test that fails.
2. Find its cause, and look for the same mistake elsewhere.
3. Fix it, and run all of the checks.
`;

export interface Initialised {
  readonly path: string;
  readonly created: boolean;
}

/** Writes `path` unless it, or a file that stands in for it, exists. */
const createMissing = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  path: string,
  content: string,
  standIns: ReadonlyArray<string> = [],
): Effect.fn.Return<Initialised, WorkspaceError> {
  const candidates = [path, ...standIns];
  const existing = candidates[(yield* workspace.stat(candidates)).findIndex(Predicate.isNotUndefined)];
  if (existing === undefined) yield* workspace.writeFile(path, content);
  return { path: existing ?? path, created: existing === undefined };
});

/** Creates a policy with the defaults, unless the workspace has one under any of its names. */
export const initPolicy = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
): Effect.fn.Return<Initialised, WorkspaceError> {
  const [path = "", ...others] = POLICY_PATHS.filter((name) => !name.endsWith("app.json"));
  // A `verify` block here would silence the one that a host's app.json supplies.
  const hosted = (yield* readHarnessFile(workspace, "app.json")) !== undefined;
  return yield* createMissing(
    workspace,
    path,
    `${JSON.stringify({ ...POLICY, verify: hosted ? undefined : POLICY.verify }, null, 2)}\n`,
    others,
  );
});

/** Adds whichever harness files are missing. It never overwrites one. */
export const initHarness = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
): Effect.fn.Return<ReadonlyArray<Initialised>, WorkspaceError> {
  const checks = checksFromEcosystem(yield* detectEcosystem(workspace));
  const [skill, merisSkill] = harnessPaths("skills/fix-a-bug.md");
  return [
    yield* createMissing(workspace, "AGENTS.md", agentsFile(checks), AGENTS_PATHS),
    yield* createMissing(workspace, PROGRESS_FILE, PROGRESS),
    yield* initPolicy(workspace),
    yield* createMissing(workspace, skill, SKILL, [merisSkill]),
  ];
});
