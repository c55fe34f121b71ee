import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Schema from "effect/Schema";
import * as SqlClient from "effect/sql/SqlClient";
import type { SqlError } from "effect/sql/SqlError";
import type { Fragment } from "effect/sql/Statement";
import { ClusterError, Job, JobResult } from "../../services/Job.ts";
import {
  type Attempt,
  type JobStatus,
  JobStore,
  type JobStoreService,
  type TraceBatch,
} from "../../services/JobStore.ts";
import { parseTrace } from "../../src/trace.ts";
import { type Database, databaseError } from "./database.ts";

const StoredJob = Schema.fromJsonString(Job);

const StatusRow = Schema.Struct({
  job: StoredJob,
  submittedAt: Schema.Number,
  attempts: Schema.Int,
  worker: Schema.NullOr(Schema.String),
  result: Schema.NullOr(Schema.fromJsonString(JobResult)),
});

const BegunRow = Schema.Struct({ job: StoredJob, attempts: Schema.Int, checkpoint: Schema.NullOr(Schema.String) });

const rowsOf = <Row>(
  schema: Schema.Decoder<Row>,
): ((rows: unknown) => Effect.Effect<ReadonlyArray<Row>, ClusterError>) => {
  const decode = Schema.decodeUnknownEffect(Schema.Array(schema));
  const message = "a run is damaged, or was stored by a later version of Mouser";
  return (rows) => Effect.mapError(decode(rows), () => new ClusterError({ reason: "Version", message }));
};

const makeSqlStore = (sql: SqlClient.SqlClient, database: Database): JobStoreService => {
  const explained = <A, R>(call: Effect.Effect<A, SqlError | ClusterError, R>): Effect.Effect<A, ClusterError, R> =>
    Effect.catchCause(call, (cause) => Effect.fail(databaseError(database, Cause.squash(cause))));
  const atomically = <A, R>(calls: Effect.Effect<A, SqlError | ClusterError, R>): Effect.Effect<A, ClusterError, R> =>
    explained(sql.withTransaction(calls));
  const matched = Effect.map((rows: ReadonlyArray<unknown>) => rows.length > 0);
  const latest = ({ id, number }: Attempt): Fragment => sql`id = ${id} AND attempts = ${number}`;

  const statuses = (clauses: Fragment): Effect.Effect<ReadonlyArray<JobStatus>, ClusterError> =>
    sql`SELECT job, attempts, worker, result, floor(extract(epoch FROM submitted_at) * 1000)::float8 AS "submittedAt"
        FROM mouser_runs ${clauses}`.pipe(Effect.flatMap(rowsOf(StatusRow)), explained);

  const appendTrace = (attempt: Attempt, { from, records }: TraceBatch): Effect.Effect<unknown, SqlError> =>
    sql`INSERT INTO mouser_traces (run, attempt, position, record)
        SELECT id, attempts, ${from} + line, record
        FROM mouser_runs, unnest(string_to_array(${records.map((record) => JSON.stringify(record)).join("\n")}, chr(10)))
          WITH ORDINALITY AS batch (record, line)
        WHERE ${latest(attempt)}
        ON CONFLICT DO NOTHING`;

  const settle = (id: string, result: JobResult, condition: Fragment): Effect.Effect<boolean, ClusterError> =>
    sql`UPDATE mouser_runs SET result = ${JSON.stringify(result)}, checkpoint = NULL
        WHERE id = ${id} AND result IS NULL AND ${condition} RETURNING id`.pipe(
      matched,
      Effect.tap((settled) => (settled ? sql`DELETE FROM mouser_packs WHERE run = ${id}` : Effect.void)),
      atomically,
    );

  return {
    add: (jobs, alongside) =>
      Effect.forEach(
        jobs,
        (job) => sql`INSERT INTO mouser_runs (id, job) VALUES (${job.id}, ${JSON.stringify(job)})`,
      ).pipe(Effect.andThen(alongside), atomically),
    get: (ids) => statuses(sql`WHERE id = ANY (string_to_array(${ids.join(" ")}, ' ')) ORDER BY position`),
    list: (limit, prefix = "") => statuses(sql`WHERE starts_with(id, ${prefix}) ORDER BY position DESC LIMIT ${limit}`),
    trace: (id) =>
      sql<{ record: string }>`SELECT record FROM mouser_traces WHERE run = ${id} ORDER BY attempt, position`.pipe(
        Effect.map((rows) => rows.flatMap(({ record }) => parseTrace(record))),
        explained,
      ),
    begin: Effect.fnUntraced(function* (id, worker) {
      const [row] = yield* Effect.flatMap(
        sql`UPDATE mouser_runs SET attempts = attempts + 1, worker = ${worker}
            WHERE id = ${id} AND result IS NULL RETURNING job, attempts, checkpoint`,
        rowsOf(BegunRow),
      );
      if (row === undefined) return undefined;
      const packs = yield* sql<{ pack: Uint8Array }>`SELECT pack FROM mouser_packs WHERE run = ${id}`;
      const { job, checkpoint, attempts: number } = row;
      return { job, checkpoint, attempt: { id, number }, packs: packs.map(({ pack }) => pack) };
    }, atomically),
    isCurrent: (attempt) =>
      explained(matched(sql`SELECT id FROM mouser_runs WHERE ${latest(attempt)} AND result IS NULL`)),
    save: Effect.fnUntraced(function* (attempt, { checkpoint, final, pack, trace }) {
      const current = yield* matched(sql`UPDATE mouser_runs SET checkpoint = ${checkpoint}, final = ${final}
        WHERE ${latest(attempt)} AND result IS NULL RETURNING id`);
      if (current && pack) yield* sql`INSERT INTO mouser_packs (run, pack) VALUES (${attempt.id}, ${pack})`;
      if (current) yield* appendTrace(attempt, trace);
      return current;
    }, atomically),
    leave: (attempt) => explained(Effect.asVoid(sql`UPDATE mouser_runs SET worker = NULL WHERE ${latest(attempt)}`)),
    closeTrace: (attempt, trace) => explained(Effect.asVoid(appendTrace(attempt, trace))),
    finish: (id, result) => Effect.asVoid(settle(id, result, sql`true`)),
    cancel: (id, result) => settle(id, result, sql`NOT final`),
  };
};

export const layerSqlJobStore = (database: Database): Layer.Layer<JobStore, never, SqlClient.SqlClient> =>
  Layer.effect(
    JobStore,
    SqlClient.SqlClient.useSync((sql) => makeSqlStore(sql, database)),
  );
