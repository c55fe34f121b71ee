import { delimiter, dirname } from "node:path";
import * as Duration from "effect/Duration";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { CopiesService } from "../../services/Copies.ts";
import type { ProbeError } from "../../services/Probe.ts";
import { unattended } from "../../src/agent/unattended.ts";
import { barePrompt, EMPTY_TRANSCRIPT, grade, runHiddenCheck, transcribe } from "../../src/benchmark/grade.ts";
import type { Setup, Trial } from "../../src/benchmark/score.ts";
import { type BenchmarkTask, isGradedByOutcome, kindOf, modeOf, stepLimitOf } from "../../src/benchmark/Task.ts";
import type { Conclusion } from "../../src/loop/budget.ts";
import { harnessPaths } from "../../src/meris.ts";
import { EMPTY_TALLY, tallyEvent } from "../../src/parallel/tally.ts";
import { loadPolicy } from "../../src/policy/load.ts";
import type { Observer } from "../../src/progress.ts";
import { script } from "../../src/workspace/commands.ts";
import type { RunFlags } from "../commands/agent.ts";
import { sideProject } from "./batch.ts";
import type { Project } from "./project.ts";
import { askQuestion } from "./question.ts";
import type { SideProject } from "./task.ts";
import { runTask, type TaskError } from "./task.ts";

export interface TrialRequest {
  readonly project: Project;
  readonly task: BenchmarkTask;
  readonly setup: Setup;
  readonly number: number;
  readonly flags: RunFlags;
  readonly copies: Effect.Effect<CopiesService, ProbeError>;
  readonly observe: Observer;
}

/** The Node that runs Mouser is there for the tasks too, even if it is not on the path. */
export const TRIAL_ENV = { PATH: [process.env.PATH, dirname(process.execPath)].join(delimiter) };

// None of the user's hooks, templates or signing keys has a say.
const FIRST_COMMIT = `
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init -q && git add -A && git -c user.name=Mouser -c user.email=mouser@localhost commit -q --allow-empty -m Start`;

/** A scratch repository with a task's files. Of the project's policy it has only the prices and sizes of models. */
const startingRepository = Effect.fnUntraced(function* (
  project: Project,
  files: Readonly<Record<string, string>>,
): Effect.fn.Return<SideProject, TaskError, Scope.Scope> {
  const { workspace } = project;
  const scratch = yield* workspace.scratch;
  const root = `${scratch}/project`;
  const { modelFacts } = yield* loadPolicy(workspace);
  // Settings lie under a policy, so a task's own policy.json still holds.
  const hasFacts = Object.keys(modelFacts).length > 0 && !harnessPaths("settings.json").some((path) => path in files);
  const settings = JSON.stringify({ modelFacts, permissions: { deny: [] } });
  const policy = hasFacts ? { [harnessPaths("settings.json")[0]]: settings } : {};
  for (const [path, text] of Object.entries({ ...policy, ...files }))
    yield* workspace.writeFile(`${root}/${path}`, text);
  yield* script(workspace, `mkdir -p "$1" && cd "$1" || exit${FIRST_COMMIT}`, [root]);
  return yield* sideProject(project, { root, stateFolder: `${scratch}/state`, env: TRIAL_ENV });
});

/** A benchmark never changes the user's folder: a task that may write gets a copy, which is thrown away. */
const folderFor = Effect.fnUntraced(function* ({
  project,
  task,
  number,
  copies,
}: TrialRequest): Effect.fn.Return<SideProject, TaskError, Scope.Scope> {
  if (task.files) return yield* startingRepository(project, task.files);
  if (modeOf(task) !== "run") return project;
  const copy = yield* Effect.acquireRelease(
    Effect.flatMap(copies, ({ open }) => open({ task: task.task, number, keepAs: "patch" })),
    ({ discard }) => discard,
  );
  return yield* sideProject(project, copy);
});

/** Tries a task once and grades it. A failure is the trial's result, and ends nothing else. */
export const runTrial = Effect.fnUntraced(function* (request: TrialRequest): Effect.fn.Return<Trial> {
  const { project, task, setup } = request;
  const { engine, model, loop } = setup;
  // An ACP agent cannot count steps.
  const maxSteps = request.flags.maxSteps ?? (engine === "acp" ? undefined : stepLimitOf(task));
  const flags = { ...request.flags, engine, model, maxSteps };
  const mode = modeOf(task);
  let [tally, transcript, elapsedMs] = [EMPTY_TALLY, EMPTY_TRANSCRIPT, 0];
  const observe: Observer = (event) => {
    [tally, transcript] = [tallyEvent(tally, event), transcribe(transcript, event)];
    return request.observe(event);
  };
  const frontEnd = { observe, approver: unattended(flags), onEnd: () => Effect.void };

  const graded = yield* Effect.gen(function* () {
    const folder = yield* folderFor(request);
    const text = folder.relocate?.(task.task) ?? task.task;
    const prompt = !loop && isGradedByOutcome(task) ? barePrompt(text) : text;
    const work: Effect.Effect<Conclusion, TaskError> =
      mode === "run"
        ? runTask(folder, prompt, { ...flags, noSensor: !loop }, frontEnd)
        : askQuestion(folder, { mode, prompt }, flags, frontEnd);
    const [elapsed, conclusion] = yield* Effect.timed(work);
    elapsedMs = Math.round(Duration.toMillis(elapsed));
    const checkFault = yield* runHiddenCheck(folder.workspace, task);
    return { outcome: conclusion.outcome, ...grade(task, conclusion, transcript, checkFault) };
  }).pipe(
    Effect.scoped,
    Effect.catch(({ message }) =>
      Effect.succeed({
        outcome: "error",
        status: "error",
        reason: project.workspace.redact(message),
        falseDone: false,
      } as const),
    ),
  );
  return { id: task.id, kind: kindOf(task), ...setup, ...graded, ...tally.spent, elapsedMs, session: tally.session };
});
