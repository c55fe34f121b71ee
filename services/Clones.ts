import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { ClusterError, Delivery, Job } from "./Job.ts";
import type { Change, ProbeService } from "./Probe.ts";
import type { WorkspaceService } from "./Workspace.ts";

type Git<A> = Effect.Effect<A, ClusterError>;

/** A worker's own copy of a job's repository. A pack that would hold one of the workspace's keys is refused. */
export interface Clone {
  readonly workspace: WorkspaceService;
  readonly probe: ProbeService;
  /** The commit that the run starts from. */
  readonly head: string;
  /** The rules that the first snapshot pinned. */
  readonly ignoreRules: Git<string>;
  /** These snapshots and file versions, less what `head` and the `known` ones hold. */
  readonly pack: (ids: ReadonlyArray<string>, known: ReadonlyArray<string>) => Git<Uint8Array>;
  /** Gives the probe the snapshots and the ignore rules of another clone. */
  readonly adopt: (packs: ReadonlyArray<Uint8Array>, ignoreRules: string) => Git<void>;
  /** One commit on `head` that has these files as they are now. */
  readonly commit: (
    changes: ReadonlyArray<Change>,
    message: string,
  ) => Git<{ readonly commit: string; readonly pack: Uint8Array }>;
  /** Fails if the branch exists, or the repository takes no push from this worker. */
  readonly rehearsePush: (branch: string) => Git<void>;
  /** Creates the branch. It succeeds if the branch is at that commit already, and never moves one. */
  readonly push: (delivery: Delivery) => Git<void>;
  /** Takes in a commit that another clone made. */
  readonly receive: (packs: ReadonlyArray<Uint8Array>) => Git<void>;
  /** Keeps a commit that could not be pushed, and tells where. */
  readonly rescue: (delivery: Delivery) => Git<string>;
}

export interface ClonesService {
  /** A clone at `head`, or else at the job's `ref`. It is deleted with the scope. */
  readonly open: (job: Job, head?: string) => Effect.Effect<Clone, ClusterError, Scope.Scope>;
  /** Masks the worker's keys, for text that is bound for the store. */
  readonly redact: (text: string) => string;
}

export class Clones extends Context.Service<Clones, ClonesService>()("mouser/Clones") {}
