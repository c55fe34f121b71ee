import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Schedule from "effect/Schedule";
import type * as Scope from "effect/Scope";
import { type Clone, Clones } from "../../services/Clones.ts";
import type { ClusterError, Job, JobResult } from "../../services/Job.ts";
import { type Begun, JobStore } from "../../services/JobStore.ts";
import { Probe, type ProbeError } from "../../services/Probe.ts";
import type { RunState } from "../loop/RunState.ts";
import { observeWork } from "../loop/work.ts";
import { oneLine } from "../text/clip.ts";
import { type Concluded, parseCheckpoint, restore, type Underway } from "./checkpoint.ts";
import { type Journal, type Overtaken, openJournal, patiently } from "./journal.ts";
import { branchFor, commitMessage, resultOf } from "./result.ts";
import { type WorkerSettings, work } from "./work.ts";

const explain = (cause: Cause.Cause<unknown>): string => oneLine(Cause.prettyErrors(cause)[0]?.message ?? "", 2000);

const notDelivered = (result: JobResult, why: string): JobResult => ({
  ...result,
  outcome: "error",
  reason:
    result.outcome === "error" && result.reason === why
      ? why
      : `${why} (the run had ended as ${result.outcome}: ${result.reason})`,
  delivery: null,
});

// A git host is tried for 3 s before any work is done, and for half a minute once there is work to lose.
const retrying =
  (times: number) =>
  <A, R>(call: Effect.Effect<A, ClusterError, R>): Effect.Effect<A, ClusterError, R> =>
    Effect.retry(call, {
      times,
      while: ({ reason }) => reason === "Repository",
      schedule: Schedule.exponential("1 second"),
    });
const briefly = retrying(2);
const persistently = retrying(5);

const deliver = (clone: Clone, result: JobResult): Effect.Effect<JobResult, ClusterError> => {
  const { delivery } = result;
  if (delivery === null) return Effect.succeed(result);
  return persistently(clone.push(delivery)).pipe(
    Effect.as(result),
    Effect.catch(({ message }) =>
      Effect.map(clone.rescue(delivery), (place) => notDelivered(result, `${message}. The commit is kept in ${place}`)),
    ),
  );
};

/** Fixes the result and the commit in the store before anything is pushed, so that there is only ever one of each. */
const conclude = Effect.fnUntraced(function* (
  job: Job,
  clone: Clone,
  journal: Journal,
  ended: JobResult,
  changes: RunState["work"],
): Effect.fn.Return<JobResult> {
  const message = clone.workspace.redact(commitMessage(job.id, job.task, ended));
  const { result, pack } = yield* changes.length === 0
    ? Effect.succeed({ result: ended, pack: undefined })
    : Effect.match(clone.commit(changes, message), {
        onSuccess: ({ commit, pack }) => ({
          result: { ...ended, delivery: { branch: branchFor(job.branch, ended.outcome), commit } },
          pack,
        }),
        onFailure: (error) => ({ result: notDelivered(ended, error.message), pack: undefined }),
      });
  yield* journal.save({ _tag: "Concluded", version: 1, head: clone.head, result }, pack);
  return result;
});

const runToEnd = Effect.fnUntraced(function* (
  { job, packs }: Begun,
  earlier: Underway | undefined,
  journal: Journal,
  worker: WorkerSettings,
): Effect.fn.Return<JobResult, ClusterError | ProbeError, Clones | Scope.Scope> {
  const clone = yield* (earlier ? persistently : briefly)((yield* Clones).open(job, earlier?.head));
  let latest: RunState | undefined;
  const onState = (state: RunState): void => {
    latest = state;
  };
  const { result, changes } = yield* work({ job, clone, journal, earlier, packs, onState }, worker).pipe(
    Effect.map(({ outcome, reason, run }) => ({ result: resultOf(outcome, reason, run), changes: run.work })),
    Effect.catch(
      // What the agent did before its model failed is still worth having.
      Effect.fnUntraced(function* (error) {
        yield* journal.fail(error.message);
        const known = latest ?? (earlier && (yield* restore(clone, earlier, packs)).state);
        const last = known && (yield* Effect.provideService(observeWork(known), Probe, clone.probe));
        return { result: resultOf("error", error.message, last), changes: last?.work ?? [] };
      }),
    ),
  );
  return yield* deliver(clone, yield* conclude(job, clone, journal, result, changes));
});

const deliverAgain = Effect.fnUntraced(function* (
  { job, packs }: Begun,
  { head, result }: Concluded,
): Effect.fn.Return<JobResult, ClusterError, Clones | Scope.Scope> {
  if (result.delivery === null) return result;
  const clone = yield* persistently((yield* Clones).open(job, head));
  yield* clone.receive(packs);
  return yield* deliver(clone, result);
});

/** A run that has been left this often may be what kills its workers. */
export const MOST_WORKERS_LOST = 5;

/** Takes a run as far as its result, from wherever it stands. Interrupting it leaves the run for another worker. */
export const attemptRun = Effect.fnUntraced(function* (
  id: string,
  worker: WorkerSettings,
  workersLost = 0,
): Effect.fn.Return<JobResult, Overtaken | ClusterError, JobStore | Clones> {
  const store = yield* JobStore;
  const begun = yield* patiently(store.begin(id, worker.name));
  const recorded = Effect.map(patiently(store.get([id])), ([status]) => status?.result ?? undefined);
  if (begun === undefined) return (yield* recorded) ?? resultOf("error", "the run was deleted");
  const checkpoint = begun.checkpoint === null ? undefined : yield* parseCheckpoint(begun.checkpoint);
  const journal = yield* openJournal(begun);
  yield* Effect.logInfo(`${id} ${checkpoint ? "taken over" : "started"}`);

  const fail = Effect.fnUntraced(function* (reason: string): Effect.fn.Return<JobResult> {
    if (checkpoint?._tag === "Concluded") return notDelivered(checkpoint.result, reason);
    const result = resultOf("error", reason, checkpoint?.state);
    yield* journal.fail(reason);
    yield* journal.save({ _tag: "Concluded", version: 1, result });
    return result;
  });
  const attempt =
    workersLost >= MOST_WORKERS_LOST
      ? fail(`${workersLost} workers were lost while they had this run`)
      : checkpoint?._tag === "Concluded"
        ? deliverAgain(begun, checkpoint)
        : runToEnd(begun, checkpoint, journal, worker);

  const result = yield* Effect.scoped(attempt).pipe(
    Effect.catchCause((cause) => fail(explain(cause))),
    Effect.raceFirst(journal.overtaken),
    Effect.onInterrupt(() => Effect.ignore(store.leave(begun.attempt))),
    Effect.catch((overtaken) =>
      Effect.flatMap(recorded, (cancelled) =>
        cancelled ? Effect.as(journal.closeTrace, cancelled) : Effect.fail(overtaken),
      ),
    ),
  );
  const { redact } = yield* Clones;
  return { ...result, reason: redact(result.reason), findings: result.findings.map(redact) };
});
