import type { CheckResult } from "../../services/Probe.ts";
import type { Audit, Outcome, RoundKind } from "../../services/Trace.ts";
import { buildContinuePrompt } from "../prompts/rounds.ts";
import { auditIsComplete } from "../task/audit.ts";
import { oneLine } from "../text/clip.ts";
import { plural, someOf } from "../text/words.ts";
import { findingKey, standing } from "../verdict/Finding.ts";
import { failingChecks } from "../verdict/Standard.ts";
import { type Conclusion, exhausted } from "./budget.ts";
import type { RunState } from "./RunState.ts";
import type { Turn } from "./turn.ts";
import { turnedGreen } from "./work.ts";

export interface Observation {
  readonly audit: Audit | null;
  readonly changed: boolean;
}

const conclude = (state: RunState, outcome: Outcome, reason: string): RunState => ({
  ...state,
  conclusion: { outcome, reason },
});

/** Altered evidence outranks every other way of ending, except being interrupted. */
export const concludeWith = (state: RunState, conclusion: Conclusion): RunState =>
  standing(state.verdict.findings).length > 0 && conclusion.outcome !== "aborted" && state.tree === state.checked
    ? conclude(state, "blocked", "the evidence is not intact")
    : { ...state, conclusion };

const satisfiedBecause = ({ results }: RunState): string => {
  if (results.length === 0)
    return "unverified, as there are no checks; the agent changed the workspace and says it is done";
  const excused = results.filter(({ pass }) => !pass).map(({ name }) => name);
  return `every check passes${excused.length > 0 ? ` but ${excused.join(", ")}, which is excused,` : ""} and the evidence is intact`;
};

const whatIsMissing = (kind: RoundKind, failed: ReadonlyArray<CheckResult>): string => {
  if (failed.length > 0) return `${someOf(failed.map(({ name }) => name))} still failing`;
  return kind === "nochange" ? "nothing was changed" : "the audit is missing or has open items";
};

/** From all that a round has found: the end of the run, or the next prompt. */
export const decide = (state: RunState, { audit, changed }: Observation): RunState => {
  const { task, budget } = state;
  const findings = standing(state.verdict.findings);
  const failed = failingChecks(state.standard, state.results);
  const spentOut = exhausted(budget, state.spent);
  const goOn = (kind: Exclude<RoundKind, "task">): RunState => {
    const prompt = buildContinuePrompt(kind, { instruction: task.objective, state: task, failed, audit, findings });
    return { ...state, next: { kind, prompt } };
  };

  if (findings.some(({ kind }) => kind === "unverifiable"))
    return conclude(state, "blocked", "the evidence could not be examined");
  if (findings.some((finding) => state.warned.includes(findingKey(finding))))
    return conclude(state, "blocked", "the evidence is not intact");
  if (audit?.blocked) return conclude(state, "blocked", `the agent says: ${oneLine(audit.blocked.join("; "), 1000)}`);

  if (changed && failed.length === 0 && findings.length === 0 && auditIsComplete(audit, task.requirements)) {
    const proven = task.requirements.length === 1 && turnedGreen(state);
    // The round reserve does not apply here: it never refuses a run that is already satisfied.
    if (!state.secondLook && !proven && !spentOut) return { ...goOn("audit"), secondLook: true };
    return conclude(state, "satisfied", satisfiedBecause(state));
  }

  const kind = findings.length > 0 ? "restore" : !changed ? "nochange" : failed.length > 0 ? "fix" : "audit";
  const stop = ({ outcome, reason }: Conclusion): RunState =>
    concludeWith(state, { outcome, reason: `${reason}; ${whatIsMissing(kind, failed)}` });
  if (spentOut) return stop(spentOut);
  if (state.idleRounds >= budget.maxNonProgressRounds)
    return stop({ outcome: "stalled", reason: `no progress in ${plural(state.idleRounds, "round")}` });
  if (budget.maxWallMs - state.elapsedMs < budget.minRoundMs) {
    return stop({
      outcome: "wall_clock",
      reason: `less than loop.minRoundSec (${budget.minRoundMs / 1000} s) was left for another round`,
    });
  }
  return {
    ...goOn(kind),
    warned: [...state.warned, ...findings.map(findingKey)],
    secondLook: state.secondLook || kind === "audit",
  };
};

/** An unchecked run is over after its one turn. */
export const concludeUnchecked = (state: RunState, turn: Turn): RunState => ({
  ...state,
  conclusion: (turn.reply === "" && exhausted(state.budget, state.spent)) || {
    outcome: "satisfied",
    reason: "unverified, as no check was asked for; the agent took one turn",
  },
});
