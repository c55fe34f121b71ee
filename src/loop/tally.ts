import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import type { RoundRecord, Trace, TraceError } from "../../services/Trace.ts";
import { announce } from "../progress.ts";
import { applyAudit, auditFromSandboxProbe } from "../task/taskState.ts";
import { standing } from "../verdict/Finding.ts";
import { failingChecks } from "../verdict/Standard.ts";
import type { Observation } from "./decide.ts";
import type { RunState } from "./RunState.ts";
import { writeTrace } from "./records.ts";
import { workDigest } from "./work.ts";

/** Enters a round in the state and the trace. A tree that was seen before is not progress. */
export const tally = Effect.fnUntraced(function* (
  before: RunState,
  state: RunState,
  { audit, changed }: Observation,
): Effect.fn.Return<RunState, TraceError, Trace> {
  const mark = workDigest(state.work);
  const failedIn = ({ standard, results }: RunState): Array<string> =>
    failingChecks(standard, results).map(({ name }) => name);
  const failed = failedIn(state);
  // `npm install` changes no tracked file, so fewer failures than ever is progress too.
  const fewestFailures = Math.min(
    failedIn(before).length,
    ...state.rounds.map(({ checksFailed }) => checksFailed.length),
  );
  const progressed = (changed && !state.seen.includes(mark)) || failed.length < fewestFailures;
  const record: RoundRecord = {
    round: state.rounds.length + 1,
    kind: state.next.kind,
    checksRun: state.results.map(({ name }) => name),
    checksFailed: failed,
    changed,
    audit,
    progressed,
    stepsAfter: state.spent.steps,
    elapsedMs: state.elapsedMs,
    model: state.model,
  };
  yield* writeTrace({ type: "mouse.round", ...record });
  yield* announce({ _tag: "RoundEnd", round: record });
  const report = auditFromSandboxProbe({
    state: state.task,
    contractTargets: [],
    workspaceChanged: changed,
    checks: record.checksRun.map((name) => ({ name, pass: !record.checksFailed.includes(name) })),
    tampering: standing(state.verdict.findings).map(({ subject }) => subject),
  });
  return {
    ...state,
    task: applyAudit(state.task, report),
    seen: Arr.dedupe([...state.seen, mark]),
    idleRounds: progressed ? 0 : state.idleRounds + 1,
    rounds: [...state.rounds, { ...record, findings: state.verdict.findings, tokens: state.spent.tokens }],
  };
});
