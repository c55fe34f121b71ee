import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import * as Struct from "effect/Struct";
import type { Clone } from "../../services/Clones.ts";
import { Engine, type EngineError } from "../../services/Engine.ts";
import { ClusterError, type Job } from "../../services/Job.ts";
import type { Policy } from "../../services/Policy.ts";
import { Probe, ProbeError } from "../../services/Probe.ts";
import { Trace } from "../../services/Trace.ts";
import { UsageError } from "../../services/UsageError.ts";
import { Workspace, type WorkspaceError } from "../../services/Workspace.ts";
import { admitEngine } from "../loop/budget.ts";
import type { LoopResult } from "../loop/ending.ts";
import type { RunState } from "../loop/RunState.ts";
import { notice } from "../loop/records.ts";
import { type LoopError, type LoopOptions, runCompletionLoop } from "../loop/run.ts";
import { loadPolicy } from "../policy/load.ts";
import { plural, someOf } from "../text/words.ts";
import { bashArgv, runBounded } from "../workspace/commands.ts";
import { objectsOf, restore, type Underway } from "./checkpoint.ts";
import type { Journal } from "./journal.ts";

export interface EngineChoice {
  readonly job: Job;
  readonly model: string;
  readonly policy: Policy;
}

export interface WorkerSettings extends Pick<LoopOptions, "escalate"> {
  /** How `runs` names this worker. */
  readonly name: string;
  /** For jobs that name none. */
  readonly model?: string | undefined;
  /** The engine for one run, in that run's clone. */
  readonly engine: (choice: EngineChoice) => Layer.Layer<Engine, EngineError | UsageError | WorkspaceError, Workspace>;
}

export interface Assignment {
  readonly job: Job;
  readonly clone: Clone;
  readonly journal: Journal;
  readonly earlier: Underway | undefined;
  readonly packs: ReadonlyArray<Uint8Array>;
  /** Hears of each state that a round starts from. */
  readonly onState: (state: RunState) => void;
}

export type WorkError = LoopError | ClusterError | WorkspaceError;

const SETUP_MINUTES = 30;

const setUp = Effect.fnUntraced(function* (
  { workspace }: Clone,
  command: string,
): Effect.fn.Return<void, ClusterError | WorkspaceError> {
  const limits = { timeoutMs: SETUP_MINUTES * 60_000, keep: { head: 300, tail: 1200 } };
  const { code, timedOut, output } = yield* runBounded(workspace, bashArgv(command), limits);
  if (code === 0) return;
  const how = timedOut ? `took over ${SETUP_MINUTES} minutes` : `exited with ${code}`;
  return yield* new ClusterError({ reason: "Repository", message: `the setup command ${how}. ${output}`.trim() });
});

const takeOver = Effect.fnUntraced(function* (
  { clone, packs }: Assignment,
  earlier: Underway,
  worker: string,
): Effect.fn.Return<RunState, WorkError, Engine | Trace> {
  yield* admitEngine(earlier.state.budget);
  const { state, lost } = yield* restore(clone, earlier, packs);
  yield* notice("info", `${worker} took the run over after ${plural(state.rounds.length, "round")}.`);
  if (lost.length > 0) yield* notice("warn", `Too large to be carried over: ${someOf(lost)}.`);
  return { ...state, engine: (yield* Engine).name };
});

/** Runs the loop in a clone, from the start or from another worker's last step, and saves every step. */
export const work = Effect.fnUntraced(function* (
  assignment: Assignment,
  worker: WorkerSettings,
): Effect.fn.Return<LoopResult, WorkError, Scope.Scope> {
  const { job, clone, journal, earlier, onState } = assignment;
  const model = earlier?.state.model ?? job.model ?? worker.model;
  if (model === undefined)
    return yield* new UsageError({ message: "no model was named. Pass --model to `mouser submit` or to the worker." });
  if (earlier === undefined) yield* clone.rehearsePush(job.branch);
  if (job.setup !== undefined) yield* setUp(clone, job.setup);

  const policy = earlier?.state.standard.policy ?? (yield* loadPolicy(clone.workspace));
  const engine = Layer.provideMerge(worker.engine({ job, model, policy }), Layer.succeed(Workspace, clone.workspace));
  const services = (yield* Layer.build(Layer.fresh(engine))).pipe(
    Context.add(Probe, clone.probe),
    Context.add(Trace, journal.trace),
  );
  const takenOver = earlier && (yield* Effect.provide(takeOver(assignment, earlier, worker.name), services));
  if (takenOver) onState(takenOver);

  let shipped = earlier ? objectsOf(earlier.state) : [];
  const saveStep = Effect.fnUntraced(function* (state: RunState): Effect.fn.Return<void, ClusterError> {
    onState(state);
    const objects = objectsOf(state);
    const step: Underway = {
      _tag: "Underway",
      version: 1,
      head: clone.head,
      state,
      ignoreRules: yield* clone.ignoreRules,
    };
    yield* journal.save(step, yield* clone.pack(objects, shipped));
    shipped = objects;
  });

  return yield* runCompletionLoop({
    ...Struct.pick(job, ["budget", "hiddenChecks", "allowFailing", "allowTestEdits", "requireChecks"]),
    instruction: job.task,
    model,
    policy,
    escalate: worker.escalate,
    takeOver: takenOver,
    onStep: (state) => Effect.mapError(saveStep(state), ({ message }) => new ProbeError({ reason: "Failed", message })),
  }).pipe(Effect.provide(services));
}, Effect.scoped);
