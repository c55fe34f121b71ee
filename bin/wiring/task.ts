import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import { identity } from "effect/Function";
import type * as Scope from "effect/Scope";
import * as Struct from "effect/Struct";
import { openTrace } from "../../layers/trace/jsonl.ts";
import type { ApproverService } from "../../services/Approver.ts";
import { Engine } from "../../services/Engine.ts";
import { Probe, type ProbeService } from "../../services/Probe.ts";
import type { SessionError } from "../../services/Sessions.ts";
import { Trace } from "../../services/Trace.ts";
import { Workspace } from "../../services/Workspace.ts";
import { noteProgress, PROGRESS_FILE } from "../../src/harness/progressNotes.ts";
import type { LoopResult } from "../../src/loop/ending.ts";
import { type LoopError, runCompletionLoop } from "../../src/loop/run.ts";
import { readPolicy } from "../../src/policy/load.ts";
import type { Observer } from "../../src/progress.ts";
import { pruneRuns } from "../../src/runs/store.ts";
import { folderReader } from "../../src/workspace/reader.ts";
import type { RunFlags } from "../commands/agent.ts";
import { chooseSession, fallbackModel, installedBy } from "./choice.ts";
import { openEngine, type WiringError } from "./engine.ts";
import { lockWorkspace, openProbe, openSessions, type Project } from "./project.ts";
import { trackSession, unfinishedRun } from "./session.ts";
import { budgetFrom, logFrom, modelFrom } from "./settings.ts";
/** How a front end shows a run, and asks its user. */
export interface FrontEnd {
  readonly observe: Observer;
  readonly approver: ApproverService;
}

export interface EndedRun extends LoopResult {
  readonly runId: string;
}

/** A folder that stands in for another, such as a worktree, and that no other run can reach. */
export interface SideProject extends Project {
  /** The project that keeps the sessions. */
  readonly origin?: Project | undefined;
  /** Rewrites the command of a check, which may name that project's folder. */
  readonly relocate?: ((command: string) => string) | undefined;
}

export type TaskError = LoopError | WiringError | SessionError;

/** Wires the layers that the flags ask for, and runs the loop. `onEnd` hears of an interrupted run too. */
export const runTask = Effect.fnUntraced(function* (
  project: SideProject,
  instruction: string,
  flags: RunFlags,
  frontEnd: FrontEnd & { readonly onEnd: (run: EndedRun) => Effect.Effect<void> },
): Effect.fn.Return<LoopResult, TaskError, Scope.Scope> {
  const { workspace } = project;
  const budget = yield* budgetFrom(flags);
  const sessions = yield* openSessions(project.origin ?? project);
  const choice = yield* chooseSession(flags, sessions);
  if (!project.origin) yield* lockWorkspace(project);
  const resumed = yield* unfinishedRun(project, choice);
  const model = yield* modelFrom(flags.model ?? resumed?.record.model ?? fallbackModel(choice.engine), project);
  const log = logFrom(flags, project);

  const probe = yield* openProbe(project, {
    from: resumed?.id,
    ownPaths: [log, ...installedBy(choice.engine)],
  });
  const policy =
    resumed?.record.standard.policy ?? (yield* readPolicy(folderReader(workspace, probe.top), probe.prefix)).policy;
  const { approver, observe } = frontEnd;
  const { engine, configFile } = yield* openEngine({
    name: choice.engine,
    project,
    sessions,
    policy,
    top: probe.top,
    model,
    flags,
    approver,
    observe,
  });
  const session = yield* trackSession(sessions, choice, { task: workspace.redact(instruction), mode: "run" });
  const trace = yield* openTrace(log);
  yield* Effect.addFinalizer(() => Effect.ignore(pruneRuns(workspace)));

  const { relocate = identity } = project;
  const runCheck: ProbeService["runCheck"] = (check, options) =>
    probe.runCheck({ ...check, command: relocate(check.command) }, options);
  const services = Context.make(Engine, engine).pipe(
    Context.add(Probe, { ...probe, runCheck }),
    Context.add(Trace, trace),
    Context.add(Workspace, workspace),
  );
  return yield* runCompletionLoop({
    ...Struct.pick(flags, ["hiddenChecks", "allowFailing", "allowTestEdits", "requireChecks", "profile"]),
    instruction: workspace.redact(instruction),
    model,
    policy,
    budget,
    configFile,
    sessionId: choice.id,
    resume: resumed?.record,
    unchecked: flags.noSensor,
    onEvent: (event) => Effect.andThen(session.observe(event), observe(event)),
    onEnd: (result) =>
      Effect.gen(function* () {
        session.conclude(result.outcome);
        yield* Effect.catch(Effect.provide(noteProgress(result), services), ({ message }) =>
          observe({ _tag: "Notice", level: "warn", message: `${PROGRESS_FILE} was not updated: ${message}` }),
        );
        yield* frontEnd.onEnd({ ...result, runId: probe.runId });
      }),
  }).pipe(Effect.provide(services));
}, Effect.scoped);
