import * as Effect from "effect/Effect";
import { layerJobStore } from "../../layers/cluster/postgres.ts";
import type { ClusterError } from "../../services/Job.ts";
import { JobStore } from "../../services/JobStore.ts";
import { cancelRun, findJob } from "../../src/cluster/runs.ts";
import { jsonLine } from "../../src/text/json.ts";
import type { CancelFlags, ListFlags, RunsFlags, ShowFlags } from "../commands/cluster.ts";
import { type CommandError, Ended } from "../exit.ts";
import { printErr, printOut } from "../output.ts";
import { withDatabase } from "./connect.ts";
import { jobDetails, jobJson, jobRow, stateOf } from "./views.ts";

const LISTED = 1000;

const inStore = (
  handle: Effect.Effect<void, CommandError | ClusterError, JobStore>,
  flags: RunsFlags,
): Effect.Effect<void, CommandError> =>
  withDatabase("runs", flags.database, ({ database }) => Effect.provide(handle, layerJobStore(database)));

type Handler<Flags> = (flags: Flags) => Effect.Effect<void, CommandError>;

export const list: Handler<ListFlags> = Effect.fnUntraced(function* ({ limit, format }: ListFlags) {
  const runs = yield* (yield* JobStore).list(limit ?? LISTED);
  if (format === "json") yield* printOut(jsonLine(runs.map(jobJson)));
  else yield* runs.length > 0 ? printOut(runs.map(jobRow).join("\n")) : printErr("No runs have been submitted.");
  if (limit === undefined && runs.length === LISTED) yield* printErr(`These are the newest ${LISTED}. See --limit.`);
}, inStore);

export const show: Handler<ShowFlags> = Effect.fnUntraced(function* (flags: ShowFlags) {
  const status = yield* findJob(flags.id);
  const trace = yield* (yield* JobStore).trace(status.job.id);
  if (flags.trace) for (const record of trace) yield* printOut(jsonLine(record));
  else yield* printOut(flags.format === "json" ? jsonLine({ ...jobJson(status), trace }) : jobDetails(status, trace));
}, inStore);

export const cancel: Handler<CancelFlags> = Effect.fnUntraced(function* ({ ids }: CancelFlags) {
  let tooLate = false;
  for (const status of yield* Effect.forEach(ids, findJob)) {
    const { id } = status.job;
    const cancelled = (yield* cancelRun(id)) || status.result?.outcome === "aborted";
    tooLate ||= !cancelled;
    const state = status.result ? `has ended as ${stateOf(status)}` : "has just ended";
    yield* printErr(cancelled ? `Cancelled ${id}.` : `mouser: run ${id} ${state}, so it cannot be cancelled`);
  }
  if (tooLate) return yield* new Ended({ ending: "error" });
}, inStore);
