import * as Effect from "effect/Effect";
import type { WorkspaceError, WorkspaceService } from "../../services/Workspace.ts";
import { toText } from "../text/bytes.ts";
import { joinPath } from "../text/paths.ts";

/** Reads many text files at once, from a folder or from a snapshot. Missing files are left out. */
export type TextReader<E = WorkspaceError> = (
  paths: ReadonlyArray<string>,
) => Effect.Effect<ReadonlyMap<string, string>, E>;

export const textsByPath = (
  paths: ReadonlyArray<string>,
  contents: ReadonlyArray<Uint8Array | undefined>,
): ReadonlyMap<string, string> =>
  new Map(paths.flatMap((path, index) => (contents[index] ? [[path, toText(contents[index])] as const] : [])));

export const folderReader =
  (workspace: WorkspaceService, folder: string = workspace.root): TextReader =>
  (paths) =>
    Effect.map(workspace.readFiles(paths.map((path) => joinPath(folder, path))), (read) => textsByPath(paths, read));

export const readText = (
  workspace: WorkspaceService,
  path: string,
): Effect.Effect<string | undefined, WorkspaceError> =>
  Effect.map(workspace.readFiles([path]), ([bytes]) => bytes && toText(bytes));
