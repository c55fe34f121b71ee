import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import type * as Scope from "effect/Scope";

export class ProbeError extends Schema.TaggedError<ProbeError>()("ProbeError", {
  reason: Schema.Literals(["UnknownRevision", "Failed"]),
  message: Schema.String,
}) {}

/** Names the whole content of a repository at one moment. Equal content has an equal name. */
export const Snapshot = Schema.String;
export type Snapshot = typeof Snapshot.Type;

/** A `large` file is fingerprinted but not stored. */
export const FileVersion = Schema.Struct({
  kind: Schema.Literals(["file", "executable", "link", "large"]),
  id: Schema.String,
});
export type FileVersion = typeof FileVersion.Type;

/** `null` stands for a file that is absent. The path starts at the top of the repository. */
export const Change = Schema.Struct({
  path: Schema.String,
  before: Schema.NullOr(FileVersion),
  after: Schema.NullOr(FileVersion),
});
export type Change = typeof Change.Type;

export const Check = Schema.Struct({
  name: Schema.String,
  command: Schema.String,
  /** From the top of the repository. */
  cwd: Schema.String,
  source: Schema.Literals(["policy", "definition", "detected", "hidden"]),
});
export type Check = typeof Check.Type;

/**
 * One line of a runner's own report. `suite` is the test's file where the runner tells it.
 * `loaded` and `unloaded` have no name: they tell whether the suite got as far as running its tests to the end.
 */
export const TestResult = Schema.Struct({
  suite: Schema.String,
  name: Schema.String,
  status: Schema.Literals(["passed", "failed", "skipped", "loaded", "unloaded"]),
});
export type TestResult = typeof TestResult.Type;

export const CheckResult = Schema.Struct({
  name: Schema.String,
  command: Schema.String,
  pass: Schema.Boolean,
  /** `null` after a timeout. */
  exitCode: Schema.NullOr(Schema.Int),
  excerpt: Schema.String,
  durationMs: Schema.Number,
  tests: Schema.Array(TestResult),
});
export type CheckResult = typeof CheckResult.Type;

export interface CheckOptions {
  readonly timeoutMs: number;
  readonly passEnv: ReadonlyArray<string>;
  /** Whether to ask test runners for their reports. */
  readonly testNames: boolean;
  /** A folder from `scratchCopy` to run in, instead of the repository. */
  readonly copy?: string | undefined;
}

/** What a scratch copy has at a path instead of the snapshot's file: a stored version, a text, or nothing. */
export type Override = FileVersion | string | null;

export interface ProbeService {
  /** The name under which this run's snapshots and record are kept. */
  readonly runId: string;
  /** The top of the repository, or the workspace itself where there is none. */
  readonly top: string;
  /** The workspace's path from `top`. */
  readonly prefix: string;
  /** The commit that was checked out when the probe was made. */
  readonly head: string | null;
  readonly snapshot: Effect.Effect<Snapshot, ProbeError>;
  /** A commit, branch or tag as a snapshot that can be compared with `current`. */
  readonly revision: (ref: string, current: Snapshot) => Effect.Effect<Snapshot, ProbeError>;
  readonly changes: (from: Snapshot, to: Snapshot) => Effect.Effect<ReadonlyArray<Change>, ProbeError>;
  /** A unified diff, with keys masked. */
  readonly patch: (from: Snapshot, to: Snapshot) => Effect.Effect<string, ProbeError>;
  /** Texts by path, without those that are missing. A path that ends in `/` asks for a folder, whose text is empty. */
  readonly read: (
    snapshot: Snapshot,
    paths: ReadonlyArray<string>,
  ) => Effect.Effect<ReadonlyMap<string, string>, ProbeError>;
  /** The texts of stored versions, by id. */
  readonly texts: (versions: ReadonlyArray<FileVersion>) => Effect.Effect<ReadonlyMap<string, string>, ProbeError>;
  readonly runCheck: (check: Check, options: CheckOptions) => Effect.Effect<CheckResult, ProbeError>;
  /** A copy of a snapshot outside the repository, in which ignored dependencies work. */
  readonly scratchCopy: (
    snapshot: Snapshot,
    overrides: ReadonlyMap<string, Override>,
  ) => Effect.Effect<string, ProbeError, Scope.Scope>;
  /** Gives these files of the repository their `after` versions. */
  readonly apply: (changes: ReadonlyArray<Change>) => Effect.Effect<void, ProbeError>;
  /** Stores the run's record beside its snapshots, replacing the last. */
  readonly keep: (record: string) => Effect.Effect<void, ProbeError>;
}

/** Snapshots, diffs and check results for one run. */
export class Probe extends Context.Service<Probe, ProbeService>()("mouser/Probe") {}
