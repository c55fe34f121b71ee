import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Predicate from "effect/Predicate";
import * as Schema from "effect/Schema";
import { Engine, type EngineEvent } from "../../services/Engine.ts";
import { DEFAULT_POLICY, type Policy } from "../../services/Policy.ts";
import { addTokens, NO_TOKENS, Tokens, totalTokens } from "../../services/Tokens.ts";
import { Outcome } from "../../services/Trace.ts";
import { UsageError } from "../../services/UsageError.ts";
import { Workspace } from "../../services/Workspace.ts";
import { plural } from "../text/words.ts";

/** A round is not started with less time left than this, unless the policy says otherwise. */
export const MIN_ROUND_MS: number = DEFAULT_POLICY.loop.minRoundSec * 1000;

export const Budget = Schema.Struct({
  maxWallMs: Schema.Number,
  maxTotalSteps: Schema.Number,
  maxNonProgressRounds: Schema.Number,
  minRoundMs: Schema.Number,
  maxTokens: Schema.optional(Schema.Number),
  maxCost: Schema.optional(Schema.Number),
});
export type Budget = typeof Budget.Type;

export type BudgetOverrides = { readonly [Key in keyof Budget]?: number | undefined };

export const Spent = Schema.Struct({ steps: Schema.Int, tokens: Tokens });
export type Spent = typeof Spent.Type;

export const NOTHING_SPENT: Spent = { steps: 0, tokens: NO_TOKENS };

export const budgetOf = ({ loop }: Policy, overrides: BudgetOverrides = {}): Budget => ({
  maxWallMs: overrides.maxWallMs ?? loop.maxWallSec * 1000,
  maxTotalSteps: overrides.maxTotalSteps ?? loop.maxSteps,
  maxNonProgressRounds: overrides.maxNonProgressRounds ?? loop.nonProgressRounds,
  minRoundMs: overrides.minRoundMs ?? loop.minRoundSec * 1000,
  maxTokens: overrides.maxTokens,
  maxCost: overrides.maxCost,
});

/** A budget that grants all of `budget` on top of what an earlier sitting spent. */
export const extendBudget = (budget: Budget, { steps, tokens }: Spent, elapsedMs: number): Budget => ({
  ...budget,
  maxWallMs: budget.maxWallMs + elapsedMs,
  maxTotalSteps: budget.maxTotalSteps + steps,
  maxTokens: budget.maxTokens && budget.maxTokens + totalTokens(tokens),
  maxCost: budget.maxCost && budget.maxCost + tokens.cost,
});

export const spend = (spent: Spent, event: EngineEvent): Spent =>
  event._tag === "Step" || event._tag === "Usage"
    ? { steps: spent.steps + 1, tokens: addTokens(spent.tokens, event.tokens) }
    : spent;

export const Conclusion = Schema.Struct({ outcome: Outcome, reason: Schema.String });
export type Conclusion = typeof Conclusion.Type;

/** The one place where steps, tokens and cost are held against their limits. */
export const exhausted = (budget: Budget, { steps, tokens }: Spent): Conclusion | undefined => {
  const { maxTotalSteps, maxTokens = Infinity, maxCost = Infinity } = budget;
  if (steps >= maxTotalSteps)
    return { outcome: "step_budget", reason: `the limit of ${plural(maxTotalSteps, "step")} was reached` };
  if (totalTokens(tokens) >= maxTokens)
    return { outcome: "token_budget", reason: `the limit of ${maxTokens} tokens was reached` };
  return tokens.cost >= maxCost
    ? { outcome: "cost_budget", reason: `the limit of $${maxCost} was reached` }
    : undefined;
};

export const outOfTime = ({ maxWallMs }: Budget): Conclusion => ({
  outcome: "wall_clock",
  reason: `the limit of ${Math.round(maxWallMs / 1000)} s was reached`,
});

/** Refuses what the engine cannot do, before any work starts. */
export const admitEngine = Effect.fnUntraced(function* (budget: Budget): Effect.fn.Return<void, UsageError, Engine> {
  const { name, counts, usesWorkspace } = yield* Engine;
  const workspace = yield* Effect.serviceOption(Workspace);
  const refusal = [
    !usesWorkspace &&
      Option.exists(workspace, ({ remote }) => remote) &&
      "works on local files, so it cannot use a remote workspace",
    budget.maxTokens !== undefined && !counts.tokens && "does not count tokens, so --max-tokens could not hold",
    budget.maxCost !== undefined && !counts.cost && "does not count cost, so --max-cost could not hold",
  ].find(Predicate.isString);
  if (refusal) return yield* new UsageError({ message: `the ${name} engine ${refusal}` });
});
