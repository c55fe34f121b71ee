import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Rec from "effect/Record";
import type * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import {
  type Exec,
  type ExecOptions,
  Workspace,
  WorkspaceError,
  type WorkspaceService,
} from "../../../services/Workspace.ts";
import { isSecretVariable } from "../../../src/secrets.ts";
import { splitLines } from "../../../src/text/bytes.ts";
import { oneLine } from "../../../src/text/clip.ts";
import { baseName, joinPath, within } from "../../../src/text/paths.ts";
import { capture, script } from "../../../src/workspace/commands.ts";
import { readText } from "../../../src/workspace/reader.ts";
import type { Environment } from "../variables.ts";
import { bubblewrap } from "./bubblewrap.ts";
import { holdsCredential, type Rule } from "./plan.ts";
import { seatbelt } from "./seatbelt.ts";
import { type SandboxSettings, survey } from "./survey.ts";

export type { SandboxSettings };

// Mouser's own git runs outside the sandbox, in a repository whose settings a command may have made.
const INERT_GIT = {
  GIT_CONFIG_PARAMETERS: "'core.fsmonitor=false' 'core.hooksPath=/dev/null' 'protocol.ext.allow=never'",
  GIT_NO_LAZY_FETCH: "1",
  GIT_ALLOW_PROTOCOL: "file",
};

const cannotStart = (why: string): WorkspaceError =>
  new WorkspaceError({ reason: "Spawn", message: `the sandbox cannot start: ${why}` });

const credentialsOf = (environment: Environment, passed: ExecOptions["secrets"] = []): Environment =>
  Rec.map(
    Rec.filter(
      environment,
      (value, name) => passed !== "all" && !passed.includes(name) && holdsCredential(name, value),
    ),
    () => undefined,
  );

/** A `.env` file without the keys that Mouser itself reads from it, if it has any. */
const withoutKeys = (dotenv: string): string | undefined => {
  const lines = splitLines(dotenv);
  const kept = lines.filter((line) => !isSecretVariable(/^\s*(?:export\s+)?(\w+)/.exec(line)?.[1] ?? ""));
  return kept.length < lines.length ? kept.join("\n") : undefined;
};

/**
 * The same workspace with the agent's commands confined, by bubblewrap on Linux and by Seatbelt on macOS.
 * It fails at once if a confined command cannot start.
 */
export const sandboxed = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  settings: SandboxSettings = {},
): Effect.fn.Return<WorkspaceService, WorkspaceError, Scope.Scope> {
  const { root } = workspace;
  const { system, home, top, environment, identity, rules } = yield* survey(workspace, settings);
  const confine = { Linux: bubblewrap, Darwin: seatbelt }[system];
  if (confine === undefined) return yield* cannotStart(`it needs Linux or macOS, and this is ${system}`);
  const temporary = yield* workspace.scratch;
  yield* script(workspace, 'mkdir "$1/tmp" "$1/cache"', [temporary]);
  const scratches = new Set<string>();

  // A re-sit's copy of the repository has the `.env` file too.
  const dotenv = withoutKeys((yield* readText(workspace, ".env")) ?? "");
  if (dotenv !== undefined) yield* workspace.writeFile(`${temporary}/env`, dotenv);
  const standIns = Effect.gen(function* () {
    const copies = Array.from(scratches, (scratch) => joinPath(scratch, baseName(top), within(top, root) ?? ""));
    const paths = dotenv === undefined ? [] : [root, ...copies].map((folder) => `${folder}/.env`);
    const stats = yield* workspace.stat(paths);
    return new Map(
      paths.flatMap((path, at) => (stats[at]?.kind === "file" ? [[path, `${temporary}/env`] as const] : [])),
    );
  });

  // This file would make git take its settings and hooks from a folder that a command can write in.
  const redirects = (yield* workspace.stat([".git/commondir"]))[0] ? [] : [".git/commondir"];
  const undoRedirect = Effect.ignore(workspace.remove(redirects));
  yield* Effect.addFinalizer(() => undoRedirect);

  const exec: Exec = (argv, options = {}) => {
    if (options.actor === "mouser") return workspace.exec(argv, { ...options, env: { ...INERT_GIT, ...options.env } });
    const env = { ...credentialsOf(environment, options.secrets), ...identity, ...options.env };
    return Effect.map(standIns, (standIns) => {
      const open = Array.from(scratches, (path): Rule => ({ path, access: "write", isFolder: true }));
      const words = confine({
        rules: [...rules, ...open],
        standIns,
        network: settings.network ?? false,
        home,
        temporary,
      });
      return workspace.exec([...words, "/bin/sh", "-c", 'exec "$@"', "sh", ...argv], { ...options, env });
    }).pipe(Stream.unwrap, Stream.ensuring(undoRedirect));
  };

  const trial = yield* Effect.mapError(capture({ exec }, ["true"], { actor: "agent" }), ({ reason, message }) =>
    cannotStart(reason === "NotFound" && system === "Linux" ? "bwrap was not found. Install bubblewrap." : message),
  );
  if (trial.code !== 0) return yield* cannotStart(oneLine(trial.stderr, 500) || `it exited with ${trial.code}`);

  // Mouser reads and writes from outside, so it must not follow a link that a command left to lead it astray.
  const isAstray = Effect.fnUntraced(function* (path: string): Effect.fn.Return<boolean, WorkspaceError> {
    const folder = [top, ...scratches].find((open) => within(open, joinPath(root, path)) !== undefined);
    return folder !== undefined && within(folder, yield* workspace.realPath(path)) === undefined;
  });
  return {
    ...workspace,
    confined: true,
    exec,
    readFiles: Effect.fnUntraced(function* (paths) {
      const contents = yield* workspace.readFiles(paths);
      return yield* Effect.forEach(paths, (path, at) =>
        contents[at] ? Effect.map(isAstray(path), (astray) => (astray ? undefined : contents[at])) : Effect.undefined,
      );
    }),
    writeFile: Effect.fnUntraced(function* (path, content) {
      if (yield* isAstray(path))
        return yield* new WorkspaceError({ reason: "Io", message: `${path} is a link that leads out of the sandbox` });
      yield* workspace.writeFile(path, content);
    }),
    scratch: Effect.tap(workspace.scratch, (folder) =>
      Effect.acquireRelease(
        Effect.sync(() => scratches.add(folder)),
        () => Effect.sync(() => scratches.delete(folder)),
      ),
    ),
  };
});

/** Confines the workspace that is provided to it. */
export const layerSandbox = (settings?: SandboxSettings): Layer.Layer<Workspace, WorkspaceError, Workspace> =>
  Layer.effect(
    Workspace,
    Workspace.use((workspace) => sandboxed(workspace, settings)),
  );
