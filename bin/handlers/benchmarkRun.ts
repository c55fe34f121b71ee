import { resolve } from "node:path";
import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Scope from "effect/Scope";
import { traceFile } from "../../layers/home.ts";
import { UsageError } from "../../services/UsageError.ts";
import type { WorkspaceError } from "../../services/Workspace.ts";
import { type Score, type Setup, scoreTrials, type Trial } from "../../src/benchmark/score.ts";
import { type BenchmarkTask, isGradedByOutcome } from "../../src/benchmark/Task.ts";
import { splitNul, toText } from "../../src/text/bytes.ts";
import { oneLine } from "../../src/text/clip.ts";
import { jsonLine } from "../../src/text/json.ts";
import { printable } from "../../src/text/printable.ts";
import { plural, someOf } from "../../src/text/words.ts";
import { MOUSE_VERSION } from "../../src/version.ts";
import { script } from "../../src/workspace/commands.ts";
import type { RunFlags } from "../commands/agent.ts";
import type { BenchmarkRunFlags } from "../commands/batch.ts";
import { Ended } from "../exit.ts";
import { printErr, printOut } from "../output.ts";
import { scoreTable, trialLine } from "../views/benchmark.ts";
import { type Board, openBoard } from "../views/board.ts";
import { admitJobs, jobLog, openCopies } from "../wiring/batch.ts";
import { chooseEngine } from "../wiring/choice.ts";
import { openProbe, openProject, type Project } from "../wiring/project.ts";
import type { TaskError } from "../wiring/task.ts";
import { runTrial, TRIAL_ENV } from "../wiring/trial.ts";
import { chooseTasks } from "./benchmarkList.ts";

const LOOPS = { on: [true], off: [false], both: [true, false] } as const;

// These are refused beside --engine native, and here they are meant for the other engine.
const NO_OPENCODE_FLAGS = { profile: undefined, opencodeBin: undefined, configHome: undefined };

const flagsFor = (flags: BenchmarkRunFlags, engine: Setup["engine"], model: string | undefined): RunFlags => ({
  ...flags,
  ...(engine === "native" && flags.engine.includes("opencode") ? NO_OPENCODE_FLAGS : {}),
  engine,
  model,
});

const setupsFrom = Effect.fnUntraced(function* (
  project: Project,
  flags: BenchmarkRunFlags,
): Effect.fn.Return<ReadonlyArray<Setup>, TaskError> {
  const engines = flags.engine.length > 0 ? flags.engine : [yield* chooseEngine({ ...flags, engine: undefined })];
  const setups: Array<Setup> = [];
  for (const engine of new Set(engines)) {
    for (const named of flags.model.length > 0 ? new Set(flags.model) : [undefined]) {
      const model = yield* admitJobs(project, flagsFor(flags, engine, named));
      setups.push(...LOOPS[flags.loop ?? "on"].map((loop) => ({ engine, model, loop })));
    }
  }
  return setups;
});

/** The tasks that this machine has the programs for. */
const runnable = Effect.fnUntraced(function* (
  { workspace }: Project,
  tasks: ReadonlyArray<BenchmarkTask>,
): Effect.fn.Return<ReadonlyArray<BenchmarkTask>, TaskError> {
  const needed = Arr.dedupe(tasks.flatMap(({ needs = [] }) => needs));
  const source = `for name; do command -v -- "$name" > /dev/null || printf '%s\\0' "$name"; done`;
  const missing = splitNul(toText(yield* script(workspace, source, needed, { env: TRIAL_ENV })));
  const kept = tasks.filter(({ needs = [] }) => !needs.some((name) => missing.includes(name)));
  const lack = `${printable(someOf(missing))} is not on PATH`;
  if (kept.length === 0) return yield* new UsageError({ message: `no task can run, as ${lack}` });
  if (missing.length > 0) yield* printErr(`Skipping ${plural(tasks.length - kept.length, "task")}, as ${lack}.`);
  return kept;
});

export const runBenchmark = Effect.fnUntraced(function* (
  flags: BenchmarkRunFlags,
): Effect.fn.Return<void, TaskError | Ended, Scope.Scope> {
  const { repeat = 1, concurrency = 3, out } = flags;
  const project = yield* openProject(flags);
  const { workspace } = project;
  const chosen = yield* chooseTasks(project, flags);
  const asked = yield* setupsFrom(project, flags);
  const tasks = yield* runnable(project, chosen);
  // A task that is graded by its log has no checks to loop on, and so is tried without the loop.
  const bare = Arr.dedupe(asked.map((setup) => ({ ...setup, loop: false })));
  const setups = Arr.dedupe([...asked, ...bare]);
  const plan = Arr.makeBy(repeat, () =>
    tasks.flatMap((task) => (isGradedByOutcome(task) ? asked : bare).map((setup) => ({ task, setup }))),
  ).flat();
  const copies = yield* Effect.flatMap(openProbe(project), (probe) => openCopies(project, probe)).pipe(
    Scope.provide(yield* Effect.scope),
    Effect.cached,
  );

  const log = traceFile(workspace.root);
  const finished: Array<Trial | undefined> = [];
  const results = (): { readonly scores: ReadonlyArray<Score>; readonly json: string } => {
    const trials = finished.filter((trial) => trial !== undefined);
    const scores = scoreTrials(setups, trials);
    const skipped = chosen.filter((task) => !tasks.includes(task)).map(({ id }) => id);
    const complete = trials.length === plan.length;
    return { scores, json: jsonLine({ version: 1, mouser: MOUSE_VERSION, complete, skipped, scores, trials }) };
  };
  // Written first and then after every trial, so that neither a bad path nor a kill costs any results.
  const save = Effect.suspend(() => (out ? workspace.writeFile(resolve(out), `${results().json}\n`) : Effect.void));
  const summarise = Effect.suspend(() => {
    const { scores, json } = results();
    if (flags.format === "json") return printOut(json);
    return scores.length > 0 ? printOut(`\n${scoreTable(scores)}`) : Effect.void;
  });
  const perform = Effect.fnUntraced(function* (
    board: Board,
    { task, setup }: (typeof plan)[number],
    index: number,
  ): Effect.fn.Return<void, WorkspaceError> {
    const title = `${setup.engine}, ${setup.model}, loop ${setup.loop ? "on" : "off"}`;
    const { observe, end } = board.lane(`${index + 1}/${plan.length} ${oneLine(printable(task.id), 40)}`, title);
    const own = { ...flagsFor(flags, setup.engine, setup.model), log: jobLog(log, index + 1) };
    const trial = yield* runTrial({ project, task, setup, number: index + 1, flags: own, copies, observe });
    finished[index] = trial;
    end(asked.length > 1 ? `${printable(title)}: ${trialLine(trial)}` : trialLine(trial));
    yield* save;
  });

  yield* save;
  yield* openBoard.pipe(
    Effect.flatMap((board) => Effect.forEach(plan, (entry, index) => perform(board, entry, index), { concurrency })),
    Effect.scoped,
    Effect.ensuring(summarise),
  );
  if (finished.some((trial) => trial?.status !== "pass")) return yield* new Ended({ ending: "error" });
}, Effect.scoped);
