import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Random from "effect/Random";
import * as Stream from "effect/Stream";
import type { WorkflowEngine } from "effect/workflow/WorkflowEngine";
import type { ClusterError, Job, JobResult } from "../../services/Job.ts";
import { type JobStatus, JobStore } from "../../services/JobStore.ts";
import { UsageError } from "../../services/UsageError.ts";
import { isBranchName, repositoryProblem } from "./address.ts";
import { patiently } from "./journal.ts";
import { resultOf } from "./result.ts";
import { RunWorkflow } from "./workflow.ts";

/** Without a `branch`, a run is pushed to `mouser/` and its id. */
export type JobRequest = Omit<Job, "version" | "id" | "branch"> & { readonly branch?: string | undefined };

export const requestProblem = ({ task, repo, ref, branch }: JobRequest): string | undefined => {
  const problem = repositoryProblem(repo);
  if (problem) return `the repository's address cannot be used: ${problem}`;
  const name = [ref, branch].find((given) => given !== undefined && !isBranchName(given));
  if (name !== undefined) return `${JSON.stringify(name)} is not a valid name for a branch`;
  return task.trim() === "" ? "a task is empty" : undefined;
};

const newJob = (request: JobRequest): Effect.Effect<Job> =>
  Effect.map(Random.nextIntBetween(2 ** 44, 2 ** 48 - 1), (number) => {
    const id = number.toString(16);
    return { ...request, version: 1, id, branch: request.branch ?? `mouser/${id}` };
  });

/** Queues all of the runs, or none. */
export const submitRuns = Effect.fnUntraced(function* (
  requests: ReadonlyArray<JobRequest>,
): Effect.fn.Return<ReadonlyArray<Job>, UsageError | ClusterError, JobStore | WorkflowEngine> {
  const problem = requests.map(requestProblem).find(Boolean);
  if (problem) return yield* new UsageError({ message: problem });
  const jobs = yield* Effect.forEach(requests, newJob);
  const start = Effect.forEach(jobs, ({ id }) => RunWorkflow.execute({ id }, { discard: true }), { discard: true });
  yield* (yield* JobStore).add(jobs, start);
  return jobs;
});

export type EndedJob = JobStatus & { readonly result: JobResult };

/** The runs in the order in which they end. It waits out a database that goes away. */
export const awaitRuns = (ids: ReadonlyArray<string>): Stream.Stream<EndedJob, ClusterError, JobStore> =>
  Stream.paginate(
    ids,
    Effect.fnUntraced(function* (waiting) {
      const statuses = yield* patiently((yield* JobStore).get(waiting));
      const open = statuses.filter(({ result }) => result === null).map(({ job }) => job.id);
      if (open.length === statuses.length) yield* Effect.sleep("250 millis");
      const ended = statuses.filter((status): status is EndedJob => status.result !== null);
      return [ended, open.length > 0 ? Option.some(open) : Option.none()] as const;
    }),
  );

/** The run that a user names, by its id or the start of it. */
export const findJob = Effect.fnUntraced(function* (
  named: string,
): Effect.fn.Return<JobStatus, UsageError | ClusterError, JobStore> {
  const prefix = named.trim().toLowerCase();
  if (!/^[0-9a-f]+$/.test(prefix))
    return yield* new UsageError({ message: "there is no such run: an id is made of the digits 0-9 and a-f" });
  const [found, other] = yield* (yield* JobStore).list(2, prefix);
  if (found && !other) return found;
  return yield* new UsageError({
    message: found ? `more than one run's id starts with ${prefix}` : `there is no run ${prefix}`,
  });
});

/** Whether it came in time. A cancelled run pushes nothing, and its worker stops within a second or two. */
export const cancelRun = (id: string): Effect.Effect<boolean, ClusterError, JobStore> =>
  JobStore.use((store) => store.cancel(id, resultOf("aborted", "the run was cancelled")));
