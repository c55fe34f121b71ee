import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Types from "effect/Types";
import type { JobResult } from "../../services/Job.ts";
import { type Attempt, type JobStatus, JobStore, type TraceBatch } from "../../services/JobStore.ts";
import type { TraceRecord } from "../../services/Trace.ts";

interface Row extends Types.Mutable<JobStatus> {
  checkpoint: string | null;
  final: boolean;
  packs: ReadonlyArray<Uint8Array>;
  readonly traces: Map<string, TraceRecord>;
}

const UNTOUCHED = { attempts: 0, worker: null, result: null, checkpoint: null, final: false, packs: [] };

const statusOf = ({ job, submittedAt, attempts, worker, result }: Row): JobStatus => ({
  job,
  submittedAt,
  attempts,
  worker,
  result,
});

/** Keeps runs for the life of the layer. */
export const layerMemoryJobStore: Layer.Layer<JobStore> = Layer.sync(JobStore, () => {
  const rows = new Map<string, Row>();
  const latest = ({ id, number }: Attempt): Row | undefined =>
    rows.get(id)?.attempts === number ? rows.get(id) : undefined;
  const appendTrace = (attempt: Attempt, { from, records }: TraceBatch): void => {
    for (const [index, record] of records.entries())
      latest(attempt)?.traces.set(`${attempt.number}/${from + index}`, record);
  };
  const settle = (row: Row | undefined, result: JobResult): boolean => {
    if (row?.result !== null) return false;
    Object.assign(row, { result, checkpoint: null, packs: [] });
    return true;
  };
  return {
    add: (jobs, alongside) =>
      Effect.flatMap(Clock.currentTimeMillis, (submittedAt) => {
        for (const job of jobs) rows.set(job.id, { ...UNTOUCHED, job, submittedAt, traces: new Map() });
        const undo = Effect.forEach(jobs, ({ id }) => Effect.sync(() => rows.delete(id)), { discard: true });
        return Effect.onError(alongside, () => undo);
      }),
    get: (ids) => Effect.sync(() => [...rows.values()].filter(({ job }) => ids.includes(job.id)).map(statusOf)),
    list: (limit, prefix = "") =>
      Effect.sync(() =>
        [...rows.values()]
          .filter(({ job }) => job.id.startsWith(prefix))
          .reverse()
          .slice(0, limit)
          .map(statusOf),
      ),
    trace: (id) => Effect.sync(() => [...(rows.get(id)?.traces.values() ?? [])]),
    begin: (id, worker) =>
      Effect.sync(() => {
        const row = rows.get(id);
        if (row?.result !== null) return undefined;
        row.worker = worker;
        return { job: row.job, checkpoint: row.checkpoint, packs: row.packs, attempt: { id, number: ++row.attempts } };
      }),
    isCurrent: (attempt) => Effect.sync(() => latest(attempt)?.result === null),
    save: (attempt, { checkpoint, final, pack, trace }) =>
      Effect.sync(() => {
        const row = latest(attempt);
        if (row?.result !== null) return false;
        Object.assign(row, { checkpoint, final, packs: pack ? [...row.packs, pack] : row.packs });
        appendTrace(attempt, trace);
        return true;
      }),
    leave: (attempt) => Effect.sync(() => void Object.assign(latest(attempt) ?? {}, { worker: null })),
    closeTrace: (attempt, trace) => Effect.sync(() => appendTrace(attempt, trace)),
    finish: (id, result) => Effect.sync(() => void settle(rows.get(id), result)),
    cancel: (id, result) => Effect.sync(() => !rows.get(id)?.final && settle(rows.get(id), result)),
  };
});
