import * as fs from "node:fs";
import { resolve } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import { Workspace, WorkspaceError, type WorkspaceService } from "../../services/Workspace.ts";
import { makeRedact } from "../../src/secrets.ts";
import { mouseHome, stateDir } from "../home.ts";
import { makeLocalExec } from "./localExec.ts";
import { io, localFiles } from "./localFiles.ts";
import type { Environment } from "./variables.ts";

export interface LocalWorkspaceOptions {
  readonly root: string;
  /** Laid over this process's environment. */
  readonly env?: Environment | undefined;
  /** Variables whose keys are masked too, though no command gets them: those of a `.env` file. */
  readonly mask?: Environment | undefined;
}

// Git sets these for its hooks. They would aim every git command at the repository that ran the hook.
export const GIT_LOCATION = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_PREFIX: undefined,
};

/** A folder on this machine. Closing the scope stops whatever its commands left running. */
export const localWorkspace = Effect.fnUntraced(function* (
  options: LocalWorkspaceOptions,
): Effect.fn.Return<WorkspaceService, WorkspaceError, Scope.Scope> {
  const files = localFiles(resolve(options.root));
  const root = yield* files.realPath("");
  const [folder] = yield* files.stat([root]);
  if (folder?.kind !== "directory") {
    return yield* new WorkspaceError({ reason: "NotFound", message: `the workspace ${options.root} is not a folder` });
  }
  const environment = { ...process.env, ...GIT_LOCATION, ...options.env };
  const state = stateDir(root, mouseHome(environment));
  return {
    ...localFiles(root),
    root,
    remote: false,
    exec: yield* makeLocalExec(root, environment),
    stateFolder: io(() => {
      fs.mkdirSync(state, { recursive: true, mode: 0o700 });
      return fs.realpathSync.native(state);
    }),
    redact: makeRedact(environment, options.mask ?? {}),
    // The single-file build has no package beside it.
    ripgrep: yield* Effect.tryPromise(async () => (await import("@vscode/ripgrep")).rgPath).pipe(
      Effect.orElseSucceed(() => undefined),
      Effect.cached,
    ),
  };
});

export const layerLocalWorkspace = (options: LocalWorkspaceOptions): Layer.Layer<Workspace, WorkspaceError> =>
  Layer.effect(Workspace, localWorkspace(options));
