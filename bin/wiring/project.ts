import { resolve } from "node:path";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import { readDotenv } from "../../layers/dotenv.ts";
import { mouseHome, sessionsDir } from "../../layers/home.ts";
import { lockFolder } from "../../layers/lock.ts";
import { type GitProbeOptions, gitProbe } from "../../layers/probe/git/probe.ts";
import { layerJsonlSessions } from "../../layers/sessions/jsonl.ts";
import { localWorkspace } from "../../layers/workspace/local.ts";
import { localFiles } from "../../layers/workspace/localFiles.ts";
import type { ProbeError, ProbeService } from "../../services/Probe.ts";
import { Sessions, type SessionsService } from "../../services/Sessions.ts";
import type { UsageError } from "../../services/UsageError.ts";
import { Workspace, type WorkspaceError, type WorkspaceService } from "../../services/Workspace.ts";
import type { ModelEnvironment } from "../../src/model/settings.ts";
import type { WorkspaceFlags } from "../flags.ts";

/** The folder that a command works in. */
export interface Project {
  readonly workspace: WorkspaceService;
  readonly environment: ModelEnvironment;
  /** The command through which the folder is reached, if it is not on this machine. */
  readonly execPrefix?: string | undefined;
}

export const openProject = Effect.fnUntraced(function* ({
  workspace: root,
  execPrefix,
  sandbox,
  base,
}: Partial<WorkspaceFlags> & { readonly base?: string | undefined }): Effect.fn.Return<
  Project,
  WorkspaceError,
  Scope.Scope
> {
  // Keys, and where they are sent, are decided on this side.
  const dotenv = yield* readDotenv(resolve(execPrefix ? "." : (root ?? ".")));
  const plain = yield* execPrefix
    ? Effect.flatMap(
        Effect.promise(() => import("../../layers/workspace/prefix/index.ts")),
        ({ prefixWorkspace }) => prefixWorkspace({ prefix: execPrefix, root, mask: dotenv }),
      )
    : localWorkspace({ root: root ?? ".", mask: dotenv });
  const workspace = sandbox
    ? yield* (yield* Effect.promise(() => import("./sandbox.ts"))).openSandbox(plain, base)
    : plain;
  return { workspace, environment: { env: process.env, dotenv }, execPrefix };
});

/** What sessions and locks on this side are filed under. Many containers have a folder called `/app`. */
const addressOf = ({ workspace, execPrefix }: Project): string =>
  execPrefix ? `${execPrefix.trim().replace(/\s+/g, " ")}:${workspace.root}` : workspace.root;

export const openSessions = Effect.fnUntraced(function* (
  project: Project,
): Effect.fn.Return<SessionsService, never, Scope.Scope> {
  const layer = Layer.provide(
    layerJsonlSessions(sessionsDir(addressOf(project))),
    Layer.succeed(Workspace, project.workspace),
  );
  return Context.get(yield* Layer.build(layer), Sessions);
});

export const lockWorkspace = (project: Project): Effect.Effect<void, UsageError | WorkspaceError, Scope.Scope> =>
  lockFolder(project.workspace.root, addressOf(project));

/** Mouser's own output is not the agent's work, even where it lands in the repository. */
export const openProbe = Effect.fnUntraced(function* (
  { workspace }: Project,
  { from, ownPaths = [] }: GitProbeOptions = {},
): Effect.fn.Return<ProbeService, ProbeError, Scope.Scope> {
  const outputs = yield* Effect.forEach([mouseHome(), "/dev/stdout", "/dev/stderr", ...ownPaths], (path) =>
    Effect.orElseSucceed(localFiles(workspace.root).realPath(path), () => path),
  );
  return yield* gitProbe(workspace, { from, ownPaths: outputs });
});
