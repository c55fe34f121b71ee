import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import type { Engine, EngineError } from "../../services/Engine.ts";
import type { UsageError } from "../../services/UsageError.ts";
import { admitEngine, type Budget, type Conclusion, exhausted, NOTHING_SPENT, outOfTime } from "./budget.ts";
import { type Turn, takeTurn } from "./turn.ts";

export interface ConverseOptions {
  readonly mode: "ask" | "plan";
  readonly prompt: string;
  readonly model: string;
  readonly budget: Budget;
  readonly sessionId?: string | undefined;
}

export interface Answer extends Turn, Conclusion {}

/** One read-only turn within a budget, for `ask` and `plan`. There is nothing to snapshot and nothing to check. */
export const converse = Effect.fn("mouser.converse")(function* ({
  mode,
  prompt,
  model,
  budget,
  sessionId,
}: ConverseOptions): Effect.fn.Return<Answer, EngineError | UsageError, Engine> {
  yield* admitEngine(budget);
  let latest: Turn = { conversation: sessionId, spent: NOTHING_SPENT, reply: "", ranCommand: false };
  const finished = yield* takeTurn(
    { mode, task: prompt, resume: sessionId, prompt, model, budget, spent: NOTHING_SPENT },
    (_, turn) =>
      Effect.sync(() => {
        latest = turn;
      }),
  ).pipe(Effect.timeoutOption(budget.maxWallMs));
  if (Option.isNone(finished)) return { ...latest, ...outOfTime(budget) };
  if (latest.reply.trim() !== "") return { ...latest, outcome: "satisfied", reason: "the agent answered" };
  return {
    ...latest,
    ...(exhausted(budget, latest.spent) ?? { outcome: "stalled", reason: "the agent gave no answer" }),
  };
});
