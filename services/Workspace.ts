import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import type * as Scope from "effect/Scope";
import type * as Stream from "effect/Stream";

export class WorkspaceError extends Schema.TaggedError<WorkspaceError>()("WorkspaceError", {
  reason: Schema.Literals(["NotFound", "Spawn", "Io"]),
  message: Schema.String,
}) {}

export interface ExecOptions {
  /** Relative to the root, or absolute. */
  readonly cwd?: string | undefined;
  /** Laid over the workspace's environment. `undefined` removes a variable. */
  readonly env?: Readonly<Record<string, string | undefined>> | undefined;
  /** Standard input is closed after this, or at once without it. */
  readonly stdin?: Uint8Array | string | Stream.Stream<Uint8Array> | undefined;
  /** Whatever the agent or the repository chose to run is `agent`, the default, which a sandbox confines. */
  readonly actor?: "mouser" | "agent" | undefined;
  /** Keys are withheld from every command, except for the variables named here. */
  readonly secrets?: ReadonlyArray<string> | "all" | undefined;
  /** Processes that the command leaves running live until this scope closes, instead of ending with it. */
  readonly background?: Scope.Scope | undefined;
}

/** `Exit` comes last. A process that a signal ended has the code 128 plus the signal's number. */
export type ExecEvent =
  { readonly _tag: "Stdout" | "Stderr"; readonly bytes: Uint8Array } | { readonly _tag: "Exit"; readonly code: number };

/** Interrupting the stream stops the whole process tree, and so does Mouser's death. */
export type Exec = (argv: ReadonlyArray<string>, options?: ExecOptions) => Stream.Stream<ExecEvent, WorkspaceError>;

export interface FileStat {
  readonly kind: "file" | "directory" | "link" | "other";
  readonly size: number;
  readonly modifiedMs: number;
}

/** Paths are relative to the root, or absolute. Calls take many paths, since each may be a network round trip. */
export interface WorkspaceFiles {
  /** `undefined` stands for a path that is no regular file. */
  readonly readFiles: (
    paths: ReadonlyArray<string>,
  ) => Effect.Effect<ReadonlyArray<Uint8Array | undefined>, WorkspaceError>;
  /** Atomic. Creates parent folders, keeps the file's mode and writes through a link. */
  readonly writeFile: (path: string, content: Uint8Array | string) => Effect.Effect<void, WorkspaceError>;
  /** Does not follow a link. `undefined` stands for a missing path. */
  readonly stat: (paths: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<FileStat | undefined>, WorkspaceError>;
  /** The absolute path with every link resolved. The file need not exist. */
  readonly realPath: (path: string) => Effect.Effect<string, WorkspaceError>;
  /** The sorted names in a folder, and none for a missing one. */
  readonly list: (folder: string) => Effect.Effect<ReadonlyArray<string>, WorkspaceError>;
  readonly remove: (paths: ReadonlyArray<string>) => Effect.Effect<void, WorkspaceError>;
  /** A new private folder outside the workspace, deleted with the scope. */
  readonly scratch: Effect.Effect<string, WorkspaceError, Scope.Scope>;
}

export interface WorkspaceService extends WorkspaceFiles {
  /** An absolute path with no links in it. */
  readonly root: string;
  /** Whether the folder is out of reach of processes that Mouser starts by other means. */
  readonly remote: boolean;
  /** Whether a sandbox confines the agent's commands. */
  readonly confined?: boolean | undefined;
  readonly exec: Exec;
  /** A private folder on the workspace's side that outlives the run. It is made on first use. */
  readonly stateFolder: Effect.Effect<string, WorkspaceError>;
  /** Masks the values of the withheld keys, for text that is bound for a model, a log or a screen. */
  readonly redact: (text: string) => string;
  /** The path of a ripgrep that comes with the workspace. */
  readonly ripgrep: Effect.Effect<string | undefined>;
}

/** Commands and files in one folder. Every access to the user's repository goes through it. */
export class Workspace extends Context.Service<Workspace, WorkspaceService>()("mouser/Workspace") {}
