import * as PgClient from "@effect/sql-pg/PgClient";
import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Redacted from "effect/Redacted";
import * as Result from "effect/Result";
import * as Migrator from "effect/sql/Migrator";
import * as SqlClient from "effect/sql/SqlClient";
import { ClusterError } from "../../services/Job.ts";
import { UsageError } from "../../services/UsageError.ts";
import { oneLine } from "../../src/text/clip.ts";
import { LARGEST_STEP_BYTES } from "./packs.ts";

export interface DatabaseOptions {
  /** `postgres://user:password@host:port/name` */
  readonly url: Redacted.Redacted;
  /** For a URL that has none. */
  readonly password?: Redacted.Redacted | undefined;
}

export interface Database {
  /** The host, port and name, which are safe to show. */
  readonly label: string;
  readonly url: Redacted.Redacted;
  readonly password: Redacted.Redacted | undefined;
}

const MALFORMED =
  "the database must be a URL such as postgres://user:password@host:5432/name, with any @ / ? # or % in the password percent-encoded";

export const parseDatabase = (options: DatabaseOptions): Effect.Effect<Database, UsageError> =>
  Result.try(() => {
    const url = new URL(Redacted.value(options.url).trim());
    const password = url.searchParams.get("password") ?? decodeURIComponent(url.password);
    return { url, password: password ? Redacted.make(password) : options.password };
  }).pipe(
    Effect.fromResult,
    // A password with a slash in it parses as the host and the name, and both of those get shown.
    Effect.filterOrFail(({ url }) => /^postgres(?:ql)?:$/.test(url.protocol) && !isMisread(url)),
    Effect.mapBoth({
      onFailure: () => new UsageError({ message: MALFORMED }),
      onSuccess: ({ url, password }) => ({ label: url.host + url.pathname, url: Redacted.make(url.href), password }),
    }),
  );

const isMisread = ({ pathname, search, hash }: URL): boolean =>
  hash !== "" || pathname.includes("@") || /^\?[^=]*@/.test(search);

const deepestMessage = (error: unknown): string =>
  error instanceof Error
    ? deepestMessage(error instanceof AggregateError ? error.errors[0] : error.cause) || error.message
    : "";

/** Only the message is kept, since the driver's errors may carry the URL. */
export const databaseError = ({ label }: Pick<Database, "label">, error: unknown): ClusterError =>
  error instanceof ClusterError
    ? error
    : new ClusterError({
        reason: "Database",
        message: `cannot use the database ${label}: ${oneLine(deepestMessage(error) || String(error), 300)}`,
      });

/** Effect's own storage takes a database that fails for a defect. */
export const explainingFailure =
  (database: Database) =>
  <A, E, R>(layer: Layer.Layer<A, E, R>): Layer.Layer<A, ClusterError, R> =>
    Layer.catchCause(layer, (cause) =>
      Layer.effectContext<A, ClusterError, never>(Effect.fail(databaseError(database, Cause.squash(cause)))),
    );

// JSON is kept as text, because `jsonb` refuses the NUL that a check's output may hold.
const MIGRATIONS = {
  "1_runs": SqlClient.SqlClient.use((sql) =>
    Effect.all([
      sql`CREATE TABLE mouser_runs (
        id text PRIMARY KEY,
        position bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
        submitted_at timestamptz NOT NULL DEFAULT now(),
        job text NOT NULL,
        attempts integer NOT NULL DEFAULT 0,
        worker text,
        checkpoint text,
        final boolean NOT NULL DEFAULT false,
        result text)`,
      sql`CREATE TABLE mouser_packs (run text NOT NULL REFERENCES mouser_runs ON DELETE CASCADE, pack bytea NOT NULL)`,
      sql`CREATE INDEX ON mouser_packs (run)`,
      sql`CREATE TABLE mouser_traces (
        run text REFERENCES mouser_runs ON DELETE CASCADE,
        attempt integer,
        position integer,
        record text NOT NULL,
        PRIMARY KEY (run, attempt, position))`,
    ]),
  ),
};

const TABLES_VERSION: number = Object.keys(MIGRATIONS).length;

const migrate = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient;
  yield* Migrator.make({})({ loader: Migrator.fromRecord(MIGRATIONS), table: "mouser_migrations" });
  const [row] = yield* sql<{ version: number }>`SELECT max(migration_id) AS version FROM mouser_migrations`;
  if (row === undefined || row.version <= TABLES_VERSION) return;
  const message = `the database's tables are of version ${row.version}, and this Mouser knows only ${TABLES_VERSION}. Upgrade Mouser.`;
  return yield* new ClusterError({ reason: "Version", message });
});

/** A pool of connections to a database that has Mouser's tables, which are made on first use. */
export const layerDatabase = (database: Database): Layer.Layer<SqlClient.SqlClient, ClusterError> =>
  Layer.effectDiscard(migrate).pipe(
    Layer.provideMerge(
      PgClient.layer({
        url: database.url,
        password: database.password,
        applicationName: "mouser",
        connectTimeout: "4 seconds",
        keepAlive: "10 seconds",
        maxConnections: 6,
        maxMessageSize: 2 * LARGEST_STEP_BYTES,
        // Effect's locks are timestamps without a zone, so every session must be in the same one.
        startupParameters: { timezone: "UTC" },
      }),
    ),
    explainingFailure(database),
  );
