import { addTokens } from "../../services/Tokens.ts";
import type { TraceEntry } from "../../services/Trace.ts";
import { NOTHING_SPENT, type Spent, spend } from "../loop/budget.ts";
import type { RunEvent } from "../progress.ts";
import { oneLine } from "../text/clip.ts";
import type { JobEnd } from "./job.ts";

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

/** The last record of a trace that stands for several jobs. */
export const closingRecord = <E>(
  { outcome, reason, run }: JobEnd<E>,
  { steps, tokens }: Spent,
  elapsedMs: number,
): TraceEntry =>
  outcome === "error"
    ? { type: "mouse.error", error: oneLine(reason, 2000), steps, elapsedMs }
    : {
        type: "mouse.done",
        outcome,
        reason,
        rounds: run?.rounds.length ?? 0,
        checksRun: run?.results.map(({ name }) => name) ?? [],
        totalSteps: steps,
        tokens,
        elapsedMs,
        sessionId: run?.conversation ?? null,
      };
