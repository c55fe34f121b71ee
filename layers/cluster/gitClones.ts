import * as fs from "node:fs";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import { type Clone, Clones } from "../../services/Clones.ts";
import { ClusterError, type Job } from "../../services/Job.ts";
import type { Change } from "../../services/Probe.ts";
import { WorkspaceError, type WorkspaceService } from "../../services/Workspace.ts";
import { runFolder } from "../../src/runs/store.ts";
import { makeRedact, withoutCredentials } from "../../src/secrets.ts";
import { joinNul, splitNul, toText } from "../../src/text/bytes.ts";
import { within } from "../../src/text/paths.ts";
import { script } from "../../src/workspace/commands.ts";
import { readText } from "../../src/workspace/reader.ts";
import { mouseHome } from "../home.ts";
import { gitProbe } from "../probe/git/probe.ts";
import { inStore } from "../probe/git/store.ts";
import { localWorkspace } from "../workspace/local.ts";
import { io } from "../workspace/localFiles.ts";
import type { Environment } from "../workspace/variables.ts";
import { BUNDLE, CLONE, COMMIT, PRELUDE, PUSH, REHEARSE_PUSH, SUBMODULES } from "./gitScripts.ts";
import { mortalFolder } from "./mortalFolder.ts";
import { type InObjects, makePacker } from "./packs.ts";

export interface GitClonesOptions {
  /** Laid over this process's environment, for git, the checks and the agent's commands. */
  readonly env?: Environment | undefined;
  /** Variables whose keys are masked too, though no command gets them. */
  readonly mask?: Environment | undefined;
  /** Files, from the top of a clone, that the engine writes for itself. They are never the agent's work. */
  readonly ownPaths?: ReadonlyArray<string> | undefined;
}

const GIT_MINUTES = 20;

const failing =
  (what: string) =>
  <A, R>(step: Effect.Effect<A, { readonly message: string }, R>): Effect.Effect<A, ClusterError, R> =>
    Effect.mapError(step, ({ message }) =>
      message.includes("(stale info)")
        ? new ClusterError({ reason: "BranchExists", message: `cannot ${what}: that branch exists already` })
        : new ClusterError({ reason: "Repository", message: `cannot ${what}: ${withoutCredentials(message)}` }),
    );

// Some tools take a project's name from its folder.
const folderName = (repo: string): string => /(\w[\w.-]{0,99}?)(?:\/?\.git)?\/*$/.exec(repo)?.[1] ?? "repo";

const workspaceIn = Effect.fnUntraced(function* (
  folder: string,
  name: string,
  options: GitClonesOptions,
): Effect.fn.Return<WorkspaceService, WorkspaceError, Scope.Scope> {
  const [root, state] = [`${folder}/work/${name}`, `${folder}/state`];
  yield* io(() => [root, state].map((path) => fs.mkdirSync(path, { recursive: true })));
  return { ...(yield* localWorkspace({ ...options, root })), stateFolder: Effect.succeed(state) };
});

const openClone = Effect.fnUntraced(function* (
  options: GitClonesOptions,
  job: Job,
  pinnedHead = "",
): Effect.fn.Return<Clone, { readonly message: string }, Scope.Scope> {
  const folder = yield* mortalFolder;
  const workspace = yield* workspaceIn(folder, folderName(job.repo), options);
  const own = `${folder}/own.git`;
  const git: InObjects = (source, args, stdin) =>
    Effect.timeoutOrElse(script(workspace, PRELUDE + source, [workspace.root, own, job.repo, ...args], { stdin }), {
      duration: `${GIT_MINUTES} minutes`,
      orElse: () => new WorkspaceError({ reason: "Io", message: `git took over ${GIT_MINUTES} minutes` }),
    });
  const head = toText(yield* git(CLONE, [job.ref ?? "", pinnedHead])).trim();
  const probe = yield* gitProbe(workspace, { ownPaths: options.ownPaths?.map((path) => `${workspace.root}/${path}`) });

  const repository = { top: probe.top, prefix: probe.prefix, head, isGit: true };
  const store = { workspace, repository, folder: yield* runFolder(workspace, probe.runId) };
  const ignoreFile = `${store.folder}/ignore`;
  const snapshots = makePacker(workspace, (...call) => inStore(store, ...call), `${folder}/snapshots.pack`);
  const commits = makePacker(workspace, git, `${folder}/commit.pack`);

  const commit = Effect.fnUntraced(function* (
    changes: ReadonlyArray<Change>,
    message: string,
  ): Effect.fn.Return<Effect.Success<ReturnType<Clone["commit"]>>, WorkspaceError> {
    const submodules = splitNul(toText(yield* git(SUBMODULES, [head])));
    const edited = submodules.find((module) => changes.some(({ path }) => within(module, path) !== undefined));
    if (edited) return yield* new WorkspaceError({ reason: "Io", message: `it lies in the submodule ${edited}` });
    const paths = (gone: boolean): string =>
      joinNul(changes.filter(({ after }) => gone === (after === null)).map(({ path }) => path));
    yield* workspace.writeFile(`${own}/deleted`, paths(true));
    yield* workspace.writeFile(`${own}/written`, paths(false));
    const id = toText(yield* git(COMMIT, [head], message)).trim();
    return { commit: id, pack: yield* commits.pack([id], [head]) };
  });

  const rescued = `${mouseHome({ ...process.env, ...options.env })}/undelivered/${job.id}.bundle`;
  return {
    workspace,
    probe,
    head,
    ignoreRules: failing("read the ignore rules")(Effect.map(readText(workspace, ignoreFile), (rules = "") => rules)),
    pack: (ids, known) => failing("save the round")(snapshots.pack(ids, [`${head}^{tree}`, ...known])),
    // The first snapshot makes the store.
    adopt: (packs, ignoreRules) =>
      probe.snapshot.pipe(
        Effect.andThen(workspace.writeFile(ignoreFile, ignoreRules)),
        Effect.andThen(snapshots.unpack(packs)),
        failing("restore the run's snapshots"),
      ),
    commit: (changes, message) => failing("commit the work")(commit(changes, message)),
    rehearsePush: (branch) => failing(`push to ${branch}`)(Effect.asVoid(git(REHEARSE_PUSH, [head, branch]))),
    push: ({ commit, branch }) => failing(`push to ${branch}`)(Effect.asVoid(git(PUSH, [commit, branch]))),
    receive: (packs) => failing("restore the run's commit")(commits.unpack(packs)),
    rescue: ({ commit, branch }) =>
      failing(`push to ${branch}, or keep the commit`)(Effect.as(git(BUNDLE, [commit, head, rescued]), rescued)),
  };
});

/** Clones with the worker's own git and its credentials, each into a temporary folder. */
export const layerGitClones = (options: GitClonesOptions = {}): Layer.Layer<Clones> =>
  Layer.sync(Clones, () => ({
    redact: makeRedact({ ...process.env, ...options.env }, options.mask ?? {}),
    open: (job, head) => failing(`clone ${job.repo}`)(openClone(options, job, head)),
  }));
