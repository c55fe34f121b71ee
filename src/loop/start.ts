import * as Effect from "effect/Effect";
import { Engine } from "../../services/Engine.ts";
import type { PolicyError } from "../../services/Policy.ts";
import { type CheckResult, Probe, type ProbeError } from "../../services/Probe.ts";
import type { Trace, TraceError } from "../../services/Trace.ts";
import { UsageError } from "../../services/UsageError.ts";
import { buildFirstPrompt, buildResumePrompt } from "../prompts/rounds.ts";
import { initTaskState } from "../task/taskState.ts";
import { CLEAN_VERDICT } from "../verdict/judge.ts";
import { draftStandard, failingChecks, harnessOf, type Standard, type VerdictOptions } from "../verdict/Standard.ts";
import { admitEngine, type BudgetOverrides, budgetOf, extendBudget, NOTHING_SPENT } from "./budget.ts";
import { runRoundChecks } from "./checking.ts";
import type { RunState } from "./RunState.ts";
import { checkpoint, notice } from "./records.ts";
import { workDigest } from "./work.ts";

export interface StartOptions extends VerdictOptions {
  readonly instruction: string;
  readonly model: string;
  /** Each limit that is given replaces the policy's. */
  readonly budget?: BudgetOverrides | undefined;
  /** Goes on in an earlier conversation of the engine. */
  readonly sessionId?: string | undefined;
  /** One turn, with no checks and no change required. */
  readonly unchecked?: boolean | undefined;
}

export type StartError = ProbeError | TraceError | PolicyError | UsageError;

/** Snapshots the workspace as it is, and pins the policy and the checks. */
export const pinRun = Effect.fnUntraced(function* (
  options: StartOptions,
): Effect.fn.Return<RunState, StartError, Engine | Probe> {
  if (options.instruction.trim() === "") return yield* new UsageError({ message: "the task is empty" });
  const origin = yield* (yield* Probe).snapshot;
  const standard = yield* draftStandard(origin, options);
  const budget = budgetOf(standard.policy, options.budget);
  yield* admitEngine(budget);
  const unchecked = options.unchecked ?? false;
  return yield* checkpoint({
    version: 1,
    task: initTaskState(options.instruction),
    model: options.model,
    engine: (yield* Engine).name,
    conversation: options.sessionId ?? null,
    unchecked,
    budget,
    spent: NOTHING_SPENT,
    elapsedMs: 0,
    origin,
    head: (yield* Probe).head,
    standard,
    checks: unchecked ? [] : standard.checks,
    tree: origin,
    checked: origin,
    results: [],
    verdict: CLEAN_VERDICT,
    work: [],
    checkOutputs: [],
    seen: [workDigest([])],
    idleRounds: 0,
    warned: [],
    reviews: [],
    secondLook: false,
    rounds: [],
    next: { kind: "task", prompt: options.instruction },
    conclusion: null,
  });
});

const reportBaseline = (
  standard: Standard,
  { name, pass, exitCode }: CheckResult,
): Effect.Effect<void, TraceError, Trace> => {
  if (pass) return Effect.void;
  const excused = standard.allowFailing.includes(name) ? ", and is excused" : "";
  return exitCode === null
    ? notice(
        "warn",
        `${name} timed out before the run${excused}. If it needs more than ${standard.policy.verify.timeoutSec} s, raise verify.timeoutSec in .mouse/policy.json.`,
      )
    : notice("info", `${name} was failing before the run${excused}.`);
};

/** Runs the checks before any work, and writes the first prompt, which shows the agent what fails. */
export const takeBaseline = Effect.fnUntraced(function* (
  pinned: RunState,
): Effect.fn.Return<RunState, ProbeError | TraceError, Probe | Trace> {
  if (pinned.unchecked) return pinned;
  const [state, harness] = yield* Effect.all([runRoundChecks(pinned, "baseline"), harnessOf(pinned.standard)], {
    concurrency: 2,
  });
  const standard = { ...state.standard, start: state.tree, baseline: state.results, harness };
  for (const result of state.results) yield* reportBaseline(standard, result);
  if (state.checks.length === 0) yield* notice("warn", "No checks were found, so the result will be unverified.");
  const prompt = buildFirstPrompt(state.task.objective, state.task, failingChecks(standard, state.results));
  return yield* checkpoint({ ...state, standard, next: { kind: "task", prompt } });
});

/** Takes up a stored run with a fresh budget. Its first snapshot and its checks stay, so a pause hides nothing. */
export const resumeRun = (state: RunState, options: Partial<StartOptions>): RunState => {
  const message =
    options.instruction?.trim() === state.task.objective ? undefined : options.instruction?.trim() || undefined;
  const task = message ? initTaskState(`${state.task.objective}\n\n${message}`) : state.task;
  const standard = {
    ...state.standard,
    allowFailing: [...state.standard.allowFailing, ...(options.allowFailing ?? [])],
    allowTestEdits: [...state.standard.allowTestEdits, ...(options.allowTestEdits ?? [])],
  };
  // A run that died in its first turn may not have delivered the task.
  const prompt = state.rounds.length === 0 && !message ? state.next.prompt : buildResumePrompt(message, task);
  return {
    ...state,
    task,
    standard,
    model: options.model ?? state.model,
    budget: extendBudget(budgetOf(standard.policy, options.budget), state.spent, state.elapsedMs),
    // Whatever happened since, the next tree is examined afresh.
    checked: "",
    idleRounds: 0,
    next: { kind: "task", prompt },
    conclusion: null,
  };
};
