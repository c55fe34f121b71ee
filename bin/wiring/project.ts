import { resolve } from "node:path";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import { readDotenv } from "../../layers/dotenv.ts";
import { mouseHome, sessionsDir, stateDir } from "../../layers/home.ts";
import { takeLock } from "../../layers/lock.ts";
import { type GitProbeOptions, gitProbe } from "../../layers/probe/git/probe.ts";
import { layerJsonlSessions } from "../../layers/sessions/jsonl.ts";
import { localWorkspace } from "../../layers/workspace/local.ts";
import type { ProbeError, ProbeService } from "../../services/Probe.ts";
import { Sessions, type SessionsService } from "../../services/Sessions.ts";
import { UsageError } from "../../services/UsageError.ts";
import { Workspace, WorkspaceError, type WorkspaceService } from "../../services/Workspace.ts";
import type { ModelEnvironment } from "../../src/model/settings.ts";
import type { WorkspaceFlags } from "../flags.ts";
/** The folder that a command works in. */
export interface Project {
  readonly workspace: WorkspaceService;
  readonly environment: ModelEnvironment;
}

export const openProject = Effect.fnUntraced(function* ({
  workspace: root = ".",
}: Partial<WorkspaceFlags>): Effect.fn.Return<Project, WorkspaceError, Scope.Scope> {
  const dotenv = yield* readDotenv(resolve(root));
  return { workspace: yield* localWorkspace({ root, mask: dotenv }), environment: { env: process.env, dotenv } };
});

export const openSessions = Effect.fnUntraced(function* ({
  workspace,
}: Project): Effect.fn.Return<SessionsService, never, Scope.Scope> {
  const layer = Layer.provide(layerJsonlSessions(sessionsDir(workspace.root)), Layer.succeed(Workspace, workspace));
  return Context.get(yield* Layer.build(layer), Sessions);
});

/** Two runs in one folder would each take the other's edits for their own. */
export const lockWorkspace = ({ workspace }: Project): Effect.Effect<void, UsageError | WorkspaceError, Scope.Scope> =>
  takeLock(
    `${stateDir(workspace.root)}/lock`,
    (pid) => new UsageError({ message: `another run (process ${pid}) is at work in ${workspace.root}` }),
  ).pipe(
    Effect.catchTag(
      "WorkspaceError",
      ({ reason, message }) => new WorkspaceError({ reason, message: `cannot write to MOUSE_HOME: ${message}` }),
    ),
  );

/** Mouser's own output is not the agent's work, even where it lands in the repository. */
export const openProbe = Effect.fnUntraced(function* (
  { workspace }: Project,
  { from, ownPaths = [] }: GitProbeOptions = {},
): Effect.fn.Return<ProbeService, ProbeError, Scope.Scope> {
  const outputs = yield* Effect.forEach([mouseHome(), "/dev/stdout", "/dev/stderr", ...ownPaths], (path) =>
    Effect.orElseSucceed(workspace.realPath(path), () => path),
  );
  return yield* gitProbe(workspace, { from, ownPaths: outputs });
});
