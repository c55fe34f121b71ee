import * as Effect from "effect/Effect";
import type { Engine } from "../../services/Engine.ts";
import { type Change, Probe } from "../../services/Probe.ts";
import type { Trace } from "../../services/Trace.ts";
import { announce } from "../progress.ts";
import { buildReviewPrompt, LONGEST_REVIEWED_DIFF, reviewAccepts } from "../prompts/review.ts";
import { digest } from "../text/digest.ts";
import { type Finding, findingKey, standing } from "../verdict/Finding.ts";
import { exhausted, type Spent } from "./budget.ts";
import { noteState, type RunState } from "./RunState.ts";
import { notice, traceEngineEvent } from "./records.ts";
import type { RunError } from "./round.ts";
import { takeTurn } from "./turn.ts";
import { workDigest } from "./work.ts";

/** Findings with the versions of the files behind them. Where no file is named, any edit could matter. */
const reviewDigest = (findings: ReadonlyArray<Finding>, work: ReadonlyArray<Change>): string => {
  const paths = new Set(findings.flatMap((finding) => finding.paths));
  const edits = findings.every((finding) => finding.paths.length > 0)
    ? work.filter(({ path }) => paths.has(path))
    : work;
  return digest(`${findings.map(findingKey).join()}${workDigest(edits)}`);
};

const askReviewer = Effect.fnUntraced(function* (
  state: RunState,
  findings: ReadonlyArray<Finding>,
): Effect.fn.Return<{ accepted: boolean; spent: Spent }, RunError, Engine | Probe | Trace> {
  const diff = yield* (yield* Probe).patch(state.standard.start, state.tree);
  const obstacle =
    diff.length > LONGEST_REVIEWED_DIFF ? "the diff is too long" : exhausted(state.budget, state.spent)?.reason;
  if (obstacle) {
    yield* notice("warn", `The findings were not reviewed: ${obstacle}.`);
    return { accepted: false, spent: state.spent };
  }
  yield* announce({ _tag: "ReviewStart" });
  const { model, budget, spent, task } = state;
  const prompt = buildReviewPrompt(task.objective, findings, diff);
  const turn = yield* takeTurn(
    { mode: "review", task: "Review of test edits", prompt, model, budget, spent },
    traceEngineEvent,
  ).pipe(
    // A review that fails is a rejection like any other. A wrong key would stop the next turn too.
    Effect.catchIf(
      (error) => error._tag === "EngineError" && error.reason !== "Auth",
      (error) => Effect.as(notice("warn", `The review failed: ${error.message}`), { reply: "", spent }),
    ),
  );
  const accepted = reviewAccepts(turn.reply);
  yield* notice("info", `The review ${accepted ? "accepted" : "rejected"} the edits.`);
  return { accepted, spent: turn.spent };
});

/** Has a fresh conversation decide whether the task calls for the edits behind the standing findings. */
export const reviewFindings = Effect.fnUntraced(function* (
  state: RunState,
): Effect.fn.Return<RunState, RunError, Engine | Probe | Trace> {
  const open = standing(state.verdict.findings).filter(({ kind }) => kind !== "unverifiable");
  if (open.length === 0) return state;
  const key = reviewDigest(open, state.work);
  const known = state.reviews.find((review) => review.digest === key);
  const { accepted, spent } = known ? { ...known, spent: state.spent } : yield* askReviewer(state, open);
  const findings = state.verdict.findings.map(
    (finding): Finding => (accepted && open.includes(finding) ? { ...finding, waivedBy: "review" } : finding),
  );
  const reviews = known ? state.reviews : [...state.reviews, { digest: key, accepted }];
  return yield* noteState({ ...state, spent, reviews, verdict: { ...state.verdict, findings } });
});
