import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Stream from "effect/Stream";
import { type Exec, Workspace, WorkspaceError, type WorkspaceService } from "../../services/Workspace.ts";
import { makeRedact } from "../../src/secrets.ts";
import { splitNul, toText } from "../../src/text/bytes.ts";
import { joinPath } from "../../src/text/paths.ts";
import { script } from "../../src/workspace/commands.ts";
import { stateDir } from "../home.ts";
import { execFiles } from "./execFiles.ts";
import type { Environment } from "./variables.ts";

export interface ExecWorkspaceOptions {
  /** The folder on the far side. A relative one starts where `exec` runs a command that has no `cwd`. */
  readonly root: string;
  /** Runs a command on the far side. Its `cwd`, if it has one, is absolute. */
  readonly exec: Exec;
  /** Variables whose keys are masked, besides those of this process. */
  readonly mask?: Environment | undefined;
}

const LOCATE = `
CDPATH= cd -P -- "$1" 2> /dev/null || exit 0
printf '%s\\0' "$PWD" "\${MOUSE_HOME:-\${HOME:-/tmp}/.mouse}"`;

const MAKE_STATE = 'umask 077 && mkdir -p "$1" && cd -P "$1" && printf %s "$PWD"';

/** A whole workspace from one function that runs a command. The far side needs `sh`, `git` and `bash`. */
export const workspaceFromExec = Effect.fnUntraced(function* (
  options: ExecWorkspaceOptions,
): Effect.fn.Return<WorkspaceService, WorkspaceError> {
  const [root, home = ""] = splitNul(toText(yield* script(options, LOCATE, [options.root])));
  if (root === undefined) {
    const message = `the workspace ${options.root} is not a folder on the far side`;
    return yield* new WorkspaceError({ reason: "NotFound", message });
  }
  const exec: Exec = (argv, given = {}) =>
    argv.some((word) => word.includes("\0"))
      ? Stream.fail(new WorkspaceError({ reason: "Spawn", message: "an argument cannot hold a NUL character" }))
      : options.exec(argv, { ...given, cwd: joinPath(root, given.cwd ?? "") });

  let state: string | undefined;
  const makeState = Effect.mapBoth(script(options, MAKE_STATE, [stateDir(root, home)]), {
    onSuccess: (output) => {
      state = toText(output);
      return state;
    },
    onFailure: ({ reason, message }) =>
      new WorkspaceError({ reason, message: `cannot write to MOUSE_HOME on the far side: ${message}` }),
  });
  return {
    ...execFiles(exec, root),
    root,
    remote: true,
    exec,
    stateFolder: Effect.suspend(() => (state === undefined ? makeState : Effect.succeed(state))),
    redact: makeRedact(process.env, options.mask ?? {}),
    ripgrep: Effect.undefined,
  };
});

export const layerWorkspaceFromExec = (options: ExecWorkspaceOptions): Layer.Layer<Workspace, WorkspaceError> =>
  Layer.effect(Workspace, workspaceFromExec(options));
