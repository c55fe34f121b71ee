import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { ClusterError, Job, JobResult } from "./Job.ts";
import type { TraceRecord } from "./Trace.ts";

export interface JobStatus {
  readonly job: Job;
  /** In milliseconds since the epoch. */
  readonly submittedAt: number;
  /** How often a worker has taken the run up. */
  readonly attempts: number;
  /** The worker that has it, or had it to the end. */
  readonly worker: string | null;
  readonly result: JobResult | null;
}

/** One worker's time with a run. Its writes count only until another attempt begins. */
export interface Attempt {
  readonly id: string;
  readonly number: number;
}

export interface Begun {
  readonly job: Job;
  readonly attempt: Attempt;
  readonly checkpoint: string | null;
  /** The git packs of all saved steps. */
  readonly packs: ReadonlyArray<Uint8Array>;
}

/** Trace records from the attempt's `from`th on. Those that the store has already are passed over. */
export interface TraceBatch {
  readonly from: number;
  readonly records: ReadonlyArray<TraceRecord>;
}

export interface SavedStep {
  readonly checkpoint: string;
  readonly pack: Uint8Array | undefined;
  /** After its final step, a run can no longer be cancelled. */
  readonly final: boolean;
  readonly trace: TraceBatch;
}

type Stored<A> = Effect.Effect<A, ClusterError>;

export interface JobStoreService {
  /** Adds the jobs if, and only if, `alongside` succeeds. */
  readonly add: <R>(
    jobs: ReadonlyArray<Job>,
    alongside: Effect.Effect<void, never, R>,
  ) => Effect.Effect<void, ClusterError, R>;
  readonly get: (ids: ReadonlyArray<string>) => Stored<ReadonlyArray<JobStatus>>;
  /** The newest runs whose ids start with `prefix`. */
  readonly list: (limit: number, prefix?: string) => Stored<ReadonlyArray<JobStatus>>;
  readonly trace: (id: string) => Stored<ReadonlyArray<TraceRecord>>;
  /** `undefined` for a run that has a result. */
  readonly begin: (id: string, worker: string) => Stored<Begun | undefined>;
  /** Whether this is the latest attempt, at a run that has no result. */
  readonly isCurrent: (attempt: Attempt) => Stored<boolean>;
  /** Stores all of the step, or nothing of it and `false` if the attempt is not current. */
  readonly save: (attempt: Attempt, step: SavedStep) => Stored<boolean>;
  /** Notes that the attempt's worker has put the run back. */
  readonly leave: (attempt: Attempt) => Stored<void>;
  /** Stores the last records of a cancelled run, if this is its latest attempt. */
  readonly closeTrace: (attempt: Attempt, trace: TraceBatch) => Stored<void>;
  /** Gives the run this result unless it has one, and drops its checkpoint and packs. */
  readonly finish: (id: string, result: JobResult) => Stored<void>;
  /** As `finish`, but only before the run's final step. It tells whether it came in time. */
  readonly cancel: (id: string, result: JobResult) => Stored<boolean>;
}

/** What outlives a worker: each run's job, last step, trace and result. It queues nothing. */
export class JobStore extends Context.Service<JobStore, JobStoreService>()("mouser/JobStore") {}
