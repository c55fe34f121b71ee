// Many machines: `import { ... } from "mouser-harness/cluster"`. Nothing else in the package loads this.
export { type Clone, Clones, type ClonesService } from "../services/Clones.ts";
export { ClusterError, Delivery, Job, JobResult } from "../services/Job.ts";
export { type JobStatus, JobStore, type JobStoreService } from "../services/JobStore.ts";
export { awaitRuns, cancelRun, type EndedJob, findJob, type JobRequest, submitRuns } from "../src/cluster/runs.ts";
export type { EngineChoice, WorkerSettings } from "../src/cluster/work.ts";
export { layerRunWorker } from "../src/cluster/workflow.ts";
export type { DatabaseOptions } from "./cluster/database.ts";
export { type GitClonesOptions, layerGitClones } from "./cluster/gitClones.ts";
export { layerMemoryJobStore } from "./cluster/memoryStore.ts";
export { layerClient, layerJobStore, layerWorker, type WorkerOptions } from "./cluster/postgres.ts";
