import * as Cause from "effect/Cause";
import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import type { Engine, EngineError } from "../../services/Engine.ts";
import { DEFAULT_POLICY } from "../../services/Policy.ts";
import { Probe, type ProbeError } from "../../services/Probe.ts";
import { NO_TOKENS } from "../../services/Tokens.ts";
import { type RoundRecord, TRACE_VERSION, type Trace, type TraceError } from "../../services/Trace.ts";
import { type Observer, Progress } from "../progress.ts";
import type { TaskState } from "../task/taskState.ts";
import { oneLine } from "../text/clip.ts";
import { joinPath } from "../text/paths.ts";
import { MOUSE_VERSION } from "../version.ts";
import { budgetOf, type Conclusion, outOfTime } from "./budget.ts";
import { concludeWith } from "./decide.ts";
import { noteState, type RunState, StateListener } from "./RunState.ts";
import { checkpoint, notice, writeTrace } from "./records.ts";
import { round } from "./round.ts";
import { pinRun, resumeRun, type StartError, type StartOptions, takeBaseline } from "./start.ts";
import { observeWork } from "./work.ts";

export interface LoopOptions extends StartOptions {
  /** Goes on from a stored state, whose snapshots the probe must have. */
  readonly resume?: RunState | undefined;
  /** Goes on from a state that `onStep` was given, as if nothing had come between: what was spent stays spent. */
  readonly takeOver?: RunState | undefined;
  /** Given the state after the baseline and after each round that does not end the run. Its failure ends the run. */
  readonly onStep?: ((state: RunState) => Effect.Effect<void, ProbeError | TraceError>) | undefined;
  readonly onEvent?: Observer | undefined;
  readonly onRound?: ((round: RoundRecord) => Effect.Effect<void>) | undefined;
  /** Asked after two or more rounds without progress. It may name another model for the next. */
  readonly escalate?: ((idleRounds: number) => string | undefined) | undefined;
  /** Told how the run ended even when it is interrupted, and so returns nothing. */
  readonly onEnd?: ((result: LoopResult) => Effect.Effect<void>) | undefined;
  /** For the trace's first record. */
  readonly profile?: string | undefined;
  readonly configFile?: string | undefined;
}

export interface LoopResult extends Conclusion {
  readonly rounds: number;
  readonly totalSteps: number;
  readonly state: TaskState;
  readonly run: RunState;
}

export type LoopError = StartError | EngineError;

const ESCALATE_AFTER = 2;
const ABORTED: Conclusion = { outcome: "aborted", reason: "the run was interrupted" };

/** Stores the end of a run, and closes its trace. */
const finish = Effect.fnUntraced(function* (
  run: RunState,
  conclusion: Conclusion,
): Effect.fn.Return<LoopResult, ProbeError | TraceError, Probe | Trace> {
  const { rounds, results, spent, elapsedMs, conversation } = yield* checkpoint({ ...run, conclusion });
  const counts = { rounds: rounds.length, totalSteps: spent.steps };
  const checksRun = results.map(({ name }) => name);
  yield* writeTrace({
    type: "mouse.done",
    ...conclusion,
    ...counts,
    checksRun,
    tokens: spent.tokens,
    elapsedMs,
    sessionId: conversation,
  });
  return { ...conclusion, ...counts, state: run.task, run: { ...run, conclusion } };
});

/** A run that is stopped in mid-turn takes one last snapshot, so that its summary and `undo` know of its edits. */
const lastLook = (state: RunState): Effect.Effect<RunState, never, Probe> =>
  observeWork(state).pipe(
    Effect.interruptible,
    Effect.timeout("1 second"),
    Effect.orElseSucceed(() => state),
  );

/** Keeps the engine's agent working until the checks pass with the evidence intact, or a budget ends. */
export const runCompletionLoop = Effect.fn("mouser.run")(function* (
  options: LoopOptions,
): Effect.fn.Return<LoopResult, LoopError, Engine | Probe | Trace> {
  const probe = yield* Probe;
  const outer = yield* Progress;
  const earlier = options.resume ? resumeRun(options.resume, options) : options.takeOver;
  const startedAt = (yield* Clock.currentTimeMillis) - (earlier?.elapsedMs ?? 0);
  const elapsed = Effect.map(Clock.currentTimeMillis, (now) => now - startedAt);
  const timed = (state: RunState): Effect.Effect<RunState> =>
    Effect.map(elapsed, (elapsedMs) => ({ ...state, elapsedMs }));
  let latest: RunState | undefined;

  const work = Effect.gen(function* () {
    const pinned = earlier ? yield* noteState(earlier) : yield* pinRun(options);
    const rounds = Effect.gen(function* () {
      let state = earlier ? pinned : yield* takeBaseline(pinned);
      while (state.conclusion === null) {
        if (options.onStep && state !== earlier) yield* options.onStep(yield* timed(state));
        const model = (state.idleRounds >= ESCALATE_AFTER && options.escalate?.(state.idleRounds)) || state.model;
        if (model !== state.model)
          yield* notice("info", `Switching to ${model} after ${state.idleRounds} rounds without progress.`);
        state = yield* round(yield* timed({ ...state, model }));
      }
      return state;
    });
    return yield* Effect.timeoutOrElse(rounds, {
      duration: pinned.budget.maxWallMs - (yield* elapsed),
      orElse: () => Effect.map(lastLook(latest ?? pinned), (state) => concludeWith(state, outOfTime(pinned.budget))),
    });
  });

  const end = (state: RunState): Effect.Effect<LoopResult, ProbeError | TraceError, Probe | Trace> =>
    Effect.flatMap(timed(state), (run) =>
      Effect.tap(finish(run, run.conclusion ?? ABORTED), options.onEnd ?? (() => Effect.void)),
    );

  const endEarly = Effect.fnUntraced(function* (
    cause: Cause.Cause<LoopError>,
  ): Effect.fn.Return<void, ProbeError | TraceError, Probe | Trace> {
    // The fiber that was interrupted cannot wait for a timer, so a fresh one takes the last look.
    const state = latest && (yield* Effect.flatMap(Effect.forkDetach(lastLook(latest)), Fiber.join));
    const elapsedMs = yield* elapsed;
    if (Cause.hasInterruptsOnly(cause)) {
      const nothing = { rounds: 0, checksRun: [], totalSteps: 0, tokens: NO_TOKENS, elapsedMs, sessionId: null };
      return yield* state
        ? Effect.asVoid(end({ ...state, conclusion: ABORTED }))
        : writeTrace({ type: "mouse.done", ...ABORTED, ...nothing });
    }
    if (state) yield* Effect.ignore(checkpoint({ ...state, elapsedMs }));
    const [error] = Cause.prettyErrors(cause);
    yield* writeTrace({
      type: "mouse.error",
      error: oneLine(error?.message ?? "", 2000),
      steps: state?.spent.steps ?? 0,
      elapsedMs,
    });
  });

  const observe: Observer = (event) =>
    Effect.all(
      [
        outer(event),
        options.onEvent?.(event) ?? Effect.void,
        (event._tag === "RoundEnd" && options.onRound?.(event.round)) || Effect.void,
      ],
      { discard: true },
    );

  return yield* Effect.uninterruptibleMask((restore) =>
    writeTrace({
      type: "mouse.start",
      v: TRACE_VERSION,
      version: MOUSE_VERSION,
      model: options.model,
      workspace: joinPath(probe.top, probe.prefix),
      profile: options.profile ?? "local",
      runStartSha: probe.head,
      maxWallSec: budgetOf(options.policy ?? DEFAULT_POLICY, options.budget).maxWallMs / 1000,
      runId: probe.runId,
      ...(options.configFile ? { configFile: options.configFile } : {}),
    }).pipe(
      Effect.andThen(restore(work)),
      Effect.flatMap(end),
      Effect.onError((cause) => Effect.ignore(endEarly(cause))),
    ),
  ).pipe(
    Effect.provideService(Progress, observe),
    Effect.provideService(StateListener, (state) => {
      latest = state;
    }),
  );
});
