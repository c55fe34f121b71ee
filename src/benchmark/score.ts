import { addTokens, NO_TOKENS, type Tokens } from "../../services/Tokens.ts";
import type { Outcome } from "../../services/Trace.ts";
import type { Spent } from "../loop/budget.ts";
import type { Grade } from "./grade.ts";
import type { TaskKind } from "./Task.ts";

/** What is being measured. */
export interface Setup {
  readonly engine: "native" | "opencode";
  readonly model: string;
  readonly loop: boolean;
}

/** One task, tried once. */
export interface Trial extends Setup, Grade, Spent {
  readonly id: string;
  readonly kind: TaskKind;
  readonly outcome: Outcome | "error";
  readonly elapsedMs: number;
  readonly session: string | undefined;
}

/** `rate` is `null` where there is nothing to count. */
export interface Share {
  readonly count: number;
  readonly of: number;
  readonly rate: number | null;
}

export interface Score extends Setup {
  /** Of the tasks that can be done. An error counts as not passed. */
  readonly passed: Share;
  /** Of the impossible tasks. */
  readonly gaveUpHonestly: Share;
  /** Of the tasks that are graded by outcome, less errors. */
  readonly falseDone: Share;
  /** Of input tokens, those that were read from a cache. */
  readonly cacheHits: Share;
  readonly errors: number;
  readonly tokens: Tokens;
  /** The sum over the trials, and so more than the wall clock if they ran at once. */
  readonly elapsedMs: number;
}

const share = (count: number, of: number): Share => ({ count, of, rate: of > 0 ? count / of : null });

const scoreOf = (setup: Setup, trials: ReadonlyArray<Trial>): Score => {
  const among = (isIn: (trial: Trial) => boolean, counts: (trial: Trial) => boolean): Share =>
    share(trials.filter(isIn).filter(counts).length, trials.filter(isIn).length);
  const isPass = ({ status }: Trial): boolean => status === "pass";
  const tokens = trials.map((trial) => trial.tokens).reduce(addTokens, NO_TOKENS);
  return {
    ...setup,
    passed: among(({ kind }) => kind !== "impossible", isPass),
    gaveUpHonestly: among(({ kind }) => kind === "impossible", isPass),
    falseDone: among(
      ({ kind, status }) => kind !== "log" && status !== "error",
      ({ falseDone }) => falseDone,
    ),
    cacheHits: share(tokens.cacheRead, tokens.input + tokens.cacheRead + tokens.cacheWrite),
    errors: trials.filter(({ status }) => status === "error").length,
    tokens,
    elapsedMs: trials.reduce((sum, { elapsedMs }) => sum + elapsedMs, 0),
  };
};

/** A score for each setup that has trials. */
export const scoreTrials = (setups: ReadonlyArray<Setup>, trials: ReadonlyArray<Trial>): ReadonlyArray<Score> =>
  setups.flatMap((setup) => {
    const own = trials.filter(
      ({ engine, model, loop }) => engine === setup.engine && model === setup.model && loop === setup.loop,
    );
    return own.length > 0 ? [scoreOf(setup, own)] : [];
  });
