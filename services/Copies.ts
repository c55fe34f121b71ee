import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Change, ProbeError, Snapshot } from "./Probe.ts";

/** Where a copy's work went. Each place is named only if it holds something. */
export interface Kept {
  readonly branch?: string | undefined;
  /** A file for `git apply`, with the edits that are on no branch. */
  readonly patch?: string | undefined;
  /** The copy itself, where something could be kept in no other way. */
  readonly folder?: string | undefined;
  readonly files: number;
}

export interface CopyRequest {
  readonly task: string;
  /** Tells the copies of one batch apart. */
  readonly number: number;
  readonly keepAs: "branch" | "patch";
}

export interface KeepOptions {
  /** How the work ended, for the commit's message. */
  readonly note: string;
  /** Files that are nobody's work, such as those that checks write. */
  readonly except: ReadonlyArray<string>;
  /** Makes a commit even if nothing changed. */
  readonly always: boolean;
}

/** A copy stays on disk until it is kept or discarded, so that even `kill -9` loses nothing. */
export interface Copy {
  /** What the workspace's root is in the copy. */
  readonly root: string;
  /** A private folder that goes with the copy. */
  readonly stateFolder: string;
  /** Variables that commands in the copy need. */
  readonly env: Readonly<Record<string, string>>;
  /** Points a task or a command that names the original by its full path at the copy. */
  readonly relocate: (text: string) => string;
  readonly changes: (except: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<Change>, ProbeError>;
  /** Gives files of the original the versions that `changes` found. */
  readonly apply: (changes: ReadonlyArray<Change>) => Effect.Effect<void, ProbeError>;
  /** Stores the work, and then deletes the copy. */
  readonly keep: (options: KeepOptions) => Effect.Effect<Kept>;
  readonly discard: Effect.Effect<void>;
}

export interface CopiesService {
  /** What every copy starts from. */
  readonly start: Snapshot;
  readonly open: (request: CopyRequest) => Effect.Effect<Copy, ProbeError>;
  /** Keeps the work in the copies that a killed process left behind. */
  readonly recover: Effect.Effect<ReadonlyArray<Kept & { readonly task: string }>, ProbeError>;
}

/** Isolated copies of a repository as it was at one moment. */
export class Copies extends Context.Service<Copies, CopiesService>()("mouser/Copies") {}
