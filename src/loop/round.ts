import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import type { Engine, EngineError } from "../../services/Engine.ts";
import { Probe, type ProbeError } from "../../services/Probe.ts";
import type { Trace, TraceError } from "../../services/Trace.ts";
import { announce } from "../progress.ts";
import { parseAuditBlock } from "../task/audit.ts";
import { judge } from "../verdict/judge.ts";
import { needsChecking, runRoundChecks } from "./checking.ts";
import { concludeUnchecked, decide } from "./decide.ts";
import { noteState, type RunState } from "./RunState.ts";
import { checkpoint, traceEngineEvent, traceFinding, writeTrace } from "./records.ts";
import { reviewFindings } from "./review.ts";
import { tally } from "./tally.ts";
import { type Turn, takeTurn } from "./turn.ts";
import { hasWorked, observeWork } from "./work.ts";

export type RunError = EngineError | ProbeError | TraceError;

/** The agent's turn. The state is stored as soon as the conversation has an id, so that a killed run can be resumed. */
const agentTurn = Effect.fnUntraced(function* (
  state: RunState,
): Effect.fn.Return<readonly [RunState, Turn], RunError, Engine | Probe | Trace> {
  const { model, budget, spent, conversation } = state;
  const after = (turn: Turn): RunState => ({ ...state, spent: turn.spent, conversation: turn.conversation ?? null });
  const turn = yield* takeTurn(
    {
      mode: "run",
      task: state.task.objective,
      resume: conversation ?? undefined,
      prompt: state.next.prompt,
      model,
      budget,
      spent,
    },
    (event, soFar): Effect.Effect<void, RunError, Probe | Trace> =>
      event._tag === "Session" && event.id !== conversation
        ? checkpoint(after(soFar))
        : Effect.andThen(noteState(after(soFar)), traceEngineEvent(event)),
  );
  if (state.rounds.length === 0)
    yield* writeTrace({ type: "mouse.turn", ...turn.spent, sessionId: turn.conversation ?? null });
  return [after(turn), turn];
});

/** Runs the checks, and holds the tree against the standard. */
const examine = Effect.fnUntraced(function* (
  state: RunState,
): Effect.fn.Return<RunState, RunError, Engine | Probe | Trace> {
  const checked = yield* runRoundChecks(state, "check");
  const verdict = yield* judge(checked.standard, checked.tree, checked.results);
  const reviewed = yield* reviewFindings(yield* noteState({ ...checked, verdict }));
  const { findings } = reviewed.verdict;
  if (findings.length > 0) yield* announce({ _tag: "Findings", findings });
  yield* Effect.forEach(findings, traceFinding);
  return reviewed;
});

/** One round of the loop. The state that it returns has a `conclusion` if the run is over. */
export const round = Effect.fn("mouser.round")(function* (
  before: RunState,
): Effect.fn.Return<RunState, RunError, Engine | Probe | Trace> {
  const startedAt = yield* Clock.currentTimeMillis;
  yield* announce({ _tag: "RoundStart", round: before.rounds.length + 1, kind: before.next.kind });

  const [talked, turn] = yield* agentTurn(before);
  const worked = yield* observeWork(talked);
  const examined = !worked.unchecked && needsChecking(worked, turn.ranCommand) ? yield* examine(worked) : worked;

  const observation = { audit: parseAuditBlock(turn.reply), changed: hasWorked(examined, (yield* Probe).prefix) };
  const elapsedMs = before.elapsedMs + (yield* Clock.currentTimeMillis) - startedAt;
  const state = yield* tally(before, { ...examined, elapsedMs }, observation);
  return yield* checkpoint(state.unchecked ? concludeUnchecked(state, turn) : decide(state, observation));
});
