import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Stream from "effect/Stream";
import * as UndefinedOr from "effect/UndefinedOr";
import {
  type ExecOptions,
  type FileStat,
  Workspace,
  type WorkspaceFiles,
  type WorkspaceService,
} from "../../services/Workspace.ts";
import { toBytes } from "../../src/text/bytes.ts";
import { joinPath, within } from "../../src/text/paths.ts";

export interface MemoryCommandResult {
  readonly stdout?: string | undefined;
  readonly stderr?: string | undefined;
  readonly code?: number | undefined;
}

export interface MemoryWorkspaceOptions {
  /** Texts by path. Those in the workspace are relative, so the same map can serve a scripted probe. */
  readonly files?: Map<string, string> | undefined;
  /** Decides what a command does. Without it, every command is missing. */
  readonly exec?:
    | ((argv: ReadonlyArray<string>, options: ExecOptions) => MemoryCommandResult | Effect.Effect<MemoryCommandResult>)
    | undefined;
}

const ROOT = "/workspace";

/** A workspace with no disk and no processes. */
export const memoryWorkspace = ({
  files = new Map(),
  exec = () => ({ code: 127 }),
}: MemoryWorkspaceOptions = {}): WorkspaceService => {
  const keyOf = (path: string): string => within(ROOT, joinPath(ROOT, path)) ?? joinPath(ROOT, path);
  const below = (path: string): Array<string> =>
    [...files.keys()].flatMap((key) => within(joinPath(ROOT, path), joinPath(ROOT, key)) ?? []);
  const remove: WorkspaceFiles["remove"] = (paths) =>
    Effect.sync(() => {
      for (const path of paths) for (const rest of below(path)) files.delete(keyOf(joinPath(path, rest)));
    });
  const bytesAt = (path: string): Uint8Array | undefined => UndefinedOr.map(files.get(keyOf(path)), toBytes);
  const statOf = (path: string): FileStat | undefined => {
    const size = bytesAt(path)?.length;
    if (size !== undefined) return { kind: "file", size, modifiedMs: 0 };
    return keyOf(path) === "" || below(path).length > 0 ? { kind: "directory", size: 0, modifiedMs: 0 } : undefined;
  };
  let scratches = 0;

  return {
    root: ROOT,
    remote: true,
    exec: (argv, options = {}) =>
      Stream.fromArrayEffect(
        Effect.gen(function* () {
          const decided = exec(argv, options);
          const { stdout = "", stderr = "", code = 0 } = Effect.isEffect(decided) ? yield* decided : decided;
          return [
            { _tag: "Stdout", bytes: toBytes(stdout) },
            { _tag: "Stderr", bytes: toBytes(stderr) },
            { _tag: "Exit", code },
          ] as const;
        }),
      ),
    readFiles: (paths) => Effect.sync(() => paths.map(bytesAt)),
    writeFile: (path, content) =>
      Effect.sync(
        () => void files.set(keyOf(path), new TextDecoder("utf-8", { ignoreBOM: true }).decode(toBytes(content))),
      ),
    stat: (paths) => Effect.sync(() => paths.map(statOf)),
    realPath: (path) => Effect.succeed(joinPath(ROOT, path)),
    list: (folder) => Effect.sync(() => Arr.dedupe(below(folder).flatMap((rest) => rest.split("/")[0] || [])).sort()),
    remove,
    scratch: Effect.acquireRelease(
      Effect.sync(() => `/scratch/${++scratches}`),
      (folder) => Effect.ignore(remove([folder])),
    ),
    stateFolder: Effect.succeed("/state"),
    redact: (text) => text,
    ripgrep: Effect.undefined,
  };
};

export const layerMemoryWorkspace = (options?: MemoryWorkspaceOptions): Layer.Layer<Workspace> =>
  Layer.sync(Workspace, () => memoryWorkspace(options));
