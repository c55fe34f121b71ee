import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { gitCopies } from "../../layers/copies/git.ts";
import { localWorkspace } from "../../layers/workspace/local.ts";
import type { CopiesService, Copy } from "../../services/Copies.ts";
import type { PolicyError } from "../../services/Policy.ts";
import type { ProbeError, ProbeService } from "../../services/Probe.ts";
import { UsageError } from "../../services/UsageError.ts";
import type { WorkspaceError } from "../../services/Workspace.ts";
import { unattended } from "../../src/agent/unattended.ts";
import { resolveRoute } from "../../src/model/route.ts";
import type { Work } from "../../src/parallel/job.ts";
import { loadPolicy } from "../../src/policy/load.ts";
import type { Observer } from "../../src/progress.ts";
import { oneLine } from "../../src/text/clip.ts";
import type { RunFlags } from "../commands/agent.ts";
import type { AgentFlags } from "../flags.ts";
import { printErr } from "../output.ts";
import { keptLines } from "../views/jobs.ts";
import { chooseEngine, fallbackModel } from "./choice.ts";
import type { Project } from "./project.ts";
import { budgetFrom, modelFrom } from "./settings.ts";
import { runTask, type SideProject, type TaskError } from "./task.ts";

/** Refuses once, before any job starts, what would fail every one of them. Returns the model. */
export const admitJobs = Effect.fnUntraced(function* (
  project: Project,
  flags: AgentFlags,
): Effect.fn.Return<string, UsageError | PolicyError | WorkspaceError> {
  if (flags.sandbox || flags.execPrefix) {
    return yield* new UsageError({
      message: `${flags.sandbox ? "--sandbox" : "--exec-prefix"} does not go with jobs that run side by side`,
    });
  }
  yield* budgetFrom(flags);
  yield* loadPolicy(project.workspace);
  const engine = yield* chooseEngine(flags);
  const model = yield* modelFrom(flags.model ?? fallbackModel(engine), project);
  if (engine === "native") yield* resolveRoute(model, project.environment);
  return model;
});

/** Copies of the project as it is now. First it keeps, and names, the work that a killed command left behind. */
export const openCopies = Effect.fnUntraced(function* (
  { workspace }: Project,
  probe: ProbeService,
): Effect.fn.Return<CopiesService, ProbeError, Scope.Scope> {
  const copies = yield* gitCopies(workspace, probe);
  for (const kept of yield* copies.recover) {
    const lines = keptLines(kept).map((line) => `  ${line}`);
    yield* printErr([`Recovered from an earlier command: ${oneLine(kept.task, 60)}`, ...lines].join("\n"));
  }
  return copies;
});

/** Another folder to work in, with the keys of the project, and with its sessions stored among the project's. */
export const sideProject = Effect.fnUntraced(function* (
  origin: Project,
  { root, stateFolder, env, relocate }: Pick<Copy, "root" | "stateFolder" | "env"> & Pick<SideProject, "relocate">,
): Effect.fn.Return<SideProject, WorkspaceError, Scope.Scope> {
  const workspace = yield* localWorkspace({ root, env, mask: origin.environment.dotenv });
  return { ...origin, origin, relocate, workspace: { ...workspace, stateFolder: Effect.succeed(stateFolder) } };
});

/** The whole loop on a task, in whichever copy of the project it is given. */
export const loopInCopy =
  (project: Project, task: string, flags: RunFlags, observe: Observer): Work<TaskError> =>
  (copy, onEnd) =>
    sideProject(project, copy).pipe(
      Effect.flatMap((side) =>
        runTask(side, copy.relocate(task), flags, { observe, approver: unattended(flags), onEnd }),
      ),
      Effect.scoped,
    );

/** The trace of one job among several. */
export const jobLog = (log: string, number: number): string => log.replace(/(\.jsonl)?$/, `-${number}$1`);
