import { hostname } from "node:os";
import * as NodeCrypto from "@effect/platform-node/NodeCrypto";
import * as ClusterWorkflowEngine from "effect/cluster/ClusterWorkflowEngine";
import * as RunnerAddress from "effect/cluster/RunnerAddress";
import * as RunnerHealth from "effect/cluster/RunnerHealth";
import type * as RunnerStorage from "effect/cluster/RunnerStorage";
import * as Runners from "effect/cluster/Runners";
import * as Sharding from "effect/cluster/Sharding";
import * as ShardingConfig from "effect/cluster/ShardingConfig";
import * as SqlMessageStorage from "effect/cluster/SqlMessageStorage";
import * as SqlRunnerStorage from "effect/cluster/SqlRunnerStorage";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Option from "effect/Option";
import * as PersistedQueue from "effect/persistence/PersistedQueue";
import * as Redacted from "effect/Redacted";
import type * as SqlClient from "effect/sql/SqlClient";
import type { WorkflowEngine } from "effect/workflow/WorkflowEngine";
import type { ClusterError } from "../../services/Job.ts";
import type { JobStore } from "../../services/JobStore.ts";
import type { UsageError } from "../../services/UsageError.ts";
import type { WorkerSettings } from "../../src/cluster/work.ts";
import { layerRunWorker } from "../../src/cluster/workflow.ts";
import { type Database, type DatabaseOptions, explainingFailure, layerDatabase, parseDatabase } from "./database.ts";
import { type GitClonesOptions, layerGitClones } from "./gitClones.ts";
import { withholding } from "./password.ts";
import { layerSqlJobStore } from "./sqlStore.ts";

// A dead worker's runs move on after this long. Less would take runs from a worker that has only stalled.
const RUN_LOCK_EXPIRATION = "5 seconds";
// A worker drops its shards if one refresh takes a third of this. They only queue runs and record results.
const SHARD_LOCK_EXPIRATION = "8 seconds";
const POLL_INTERVAL = "250 millis";
const TABLES = { prefix: "mouser_cluster" };

/** Members reach each other through the database alone, so an address is only a name, and no port is opened. */
const layerMember = (
  name: Option.Option<string>,
): Layer.Layer<WorkflowEngine | RunnerStorage.RunnerStorage, unknown, SqlClient.SqlClient> =>
  ClusterWorkflowEngine.layer.pipe(
    Layer.provide(Sharding.layer),
    Layer.provide([Runners.layerNoop, RunnerHealth.layerNoop]),
    Layer.provide(SqlMessageStorage.layerWith(TABLES)),
    Layer.provideMerge(SqlRunnerStorage.layerWith(TABLES)),
    Layer.provide([
      NodeCrypto.layerDigest,
      ShardingConfig.layer({
        runnerAddress: Option.map(name, (host) => RunnerAddress.make(host, 0)),
        shardLockExpiration: SHARD_LOCK_EXPIRATION,
        refreshAssignmentsInterval: "1 second",
        entityMessagePollInterval: POLL_INTERVAL,
        entityTerminationTimeout: "2 seconds",
      }),
    ]),
  );

const onDatabase = <A>(
  options: DatabaseOptions,
  layer: (database: Database) => Layer.Layer<A, unknown, SqlClient.SqlClient>,
): Layer.Layer<A, ClusterError | UsageError> =>
  Layer.unwrap(
    Effect.map(parseDatabase(options), (database) =>
      layer(database).pipe(Layer.provide(layerDatabase(database)), explainingFailure(database)),
    ),
  );

/** For listing, showing and cancelling runs. */
export const layerJobStore = (options: DatabaseOptions): Layer.Layer<JobStore, ClusterError | UsageError> =>
  onDatabase(options, layerSqlJobStore);

/** For submitting runs too. It takes none. */
export const layerClient = (
  options: DatabaseOptions,
): Layer.Layer<JobStore | WorkflowEngine | RunnerStorage.RunnerStorage, ClusterError | UsageError> =>
  onDatabase(options, (database) => Layer.merge(layerSqlJobStore(database), layerMember(Option.none())));

export interface WorkerOptions extends Omit<WorkerSettings, "name">, Pick<GitClonesOptions, "ownPaths"> {
  readonly database: DatabaseOptions;
  /** The default is the host's name and the process id. */
  readonly name?: string | undefined;
  /** How many runs it takes at once. */
  readonly concurrency?: number | undefined;
}

export const DEFAULT_CONCURRENCY = 4;

export const defaultWorkerName = (): string => `${hostname()}:${process.pid}`;

/** Takes runs for as long as the layer lives. */
export const layerWorker = ({
  database: options,
  name = defaultWorkerName(),
  concurrency = DEFAULT_CONCURRENCY,
  ownPaths,
  ...settings
}: WorkerOptions): Layer.Layer<never, ClusterError | UsageError> =>
  onDatabase(options, (database) => {
    const queue = PersistedQueue.layerStoreSql({
      tableName: "mouser_queue",
      pollInterval: POLL_INTERVAL,
      lockRefreshInterval: "1 second",
      lockExpiration: RUN_LOCK_EXPIRATION,
    });
    return layerRunWorker({ ...settings, name }, concurrency).pipe(
      Layer.provide([
        // Two containers can have the same name and process id.
        layerMember(Option.some(crypto.randomUUID())),
        Layer.provide(PersistedQueue.layer, queue),
        layerSqlJobStore(database),
        layerGitClones({
          ...withholding(process.env, database.password && Redacted.value(database.password)),
          ownPaths,
        }),
      ]),
    );
  });
