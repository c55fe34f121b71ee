import { addTokens } from "../../services/Tokens.ts";
import { NOTHING_SPENT, type Spent, spend } from "../loop/budget.ts";
import type { RunEvent } from "../progress.ts";

/** What a job's events tell of it, even if it fails or is stopped. */
export interface Tally {
  readonly spent: Spent;
  readonly session: string | undefined;
}

export const EMPTY_TALLY: Tally = { spent: NOTHING_SPENT, session: undefined };

export const tallyEvent = (tally: Tally, event: RunEvent): Tally =>
  event._tag === "Engine"
    ? {
        spent: spend(tally.spent, event.event),
        session: tally.session ?? (event.event._tag === "Session" ? event.event.id : undefined),
      }
    : tally;

export const totalSpent = (all: ReadonlyArray<Spent>): Spent =>
  all.reduce((a, b) => ({ steps: a.steps + b.steps, tokens: addTokens(a.tokens, b.tokens) }), NOTHING_SPENT);
