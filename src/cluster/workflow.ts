import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as PersistedQueue from "effect/persistence/PersistedQueue";
import * as Schedule from "effect/Schedule";
import * as Schema from "effect/Schema";
import * as Activity from "effect/workflow/Activity";
import * as DurableDeferred from "effect/workflow/DurableDeferred";
import * as Workflow from "effect/workflow/Workflow";
import type { WorkflowEngine } from "effect/workflow/WorkflowEngine";
import type { Clones } from "../../services/Clones.ts";
import { JobResult } from "../../services/Job.ts";
import { JobStore } from "../../services/JobStore.ts";
import { attemptRun } from "./attempt.ts";
import { patiently } from "./journal.ts";
import { resultOf } from "./result.ts";
import type { WorkerSettings } from "./work.ts";

/** One run, from the queue to its recorded result. Its job is in the `JobStore`. */
export const RunWorkflow = Workflow.make("mouser/Run/1", {
  payload: { id: Schema.String },
  idempotencyKey: ({ id }) => id,
});

const Delivered = DurableDeferred.make("delivered", { success: JobResult });

// An activity would stay on the worker that holds its shard, busy or not, and be cut off when a new worker joins.
// From a queue, a run goes to whichever worker has room. `DurableQueue` would let an overtaken worker settle the run.
const openQueue = PersistedQueue.make({
  name: "mouser/runs/1",
  schema: Schema.Struct({ id: Schema.String, token: DurableDeferred.Token }),
  // `attemptRun` gives up long before this, and says so.
  maxAttempts: 1000,
  retrySchedule: Schedule.spaced("1 second"),
});

const layerWorkflow = RunWorkflow.toLayer(
  Effect.fnUntraced(function* ({ id }) {
    const [queue, store] = [yield* openQueue, yield* JobStore];
    const token = yield* DurableDeferred.token(Delivered);
    const offer = Effect.retry(queue.offer({ id, token }, { id }), Schedule.spaced("1 second"));
    yield* Activity.make({ name: "queue", execute: Effect.orDie(Effect.asVoid(offer)) });
    const result = yield* DurableDeferred.await(Delivered);
    yield* Activity.make({ name: "record", execute: Effect.orDie(patiently(store.finish(id, result))) });
  }),
);

type WorkerNeeds = WorkflowEngine | PersistedQueue.PersistedQueueFactory | JobStore | Clones;

const takeRuns = Effect.fnUntraced(function* (worker: WorkerSettings): Effect.fn.Return<never, never, WorkerNeeds> {
  const queue = yield* openQueue;
  const takeOne = queue.take(({ id, token }, { attempts }) =>
    attemptRun(id, worker, attempts - 1).pipe(
      Effect.catchTag("ClusterError", ({ message }) => Effect.succeed(resultOf("error", message))),
      Effect.tap((value) => DurableDeferred.succeed(Delivered, { token, value })),
      Effect.tap(({ outcome, delivery, reason }) =>
        Effect.logInfo(`${id} ${outcome}${delivery ? ` on ${delivery.branch}` : ""}: ${reason}`),
      ),
      Effect.tapError(() => Effect.logWarning(`${id} was left to the worker that has taken it over`)),
    ),
  );
  return yield* takeOne.pipe(
    Effect.catchTag("Overtaken", () => Effect.void),
    Effect.catchCause(Effect.logWarning),
    Effect.forever,
  );
});

/** Takes runs for as long as the layer lives. Those in hand when it closes go back to the queue. */
export const layerRunWorker = (worker: WorkerSettings, concurrency: number): Layer.Layer<never, never, WorkerNeeds> =>
  Layer.effectDiscard(
    Effect.forkScoped(Effect.replicateEffect(takeRuns(worker), concurrency, { concurrency, discard: true })),
  ).pipe(Layer.provide(layerWorkflow));
