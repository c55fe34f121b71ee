import * as Effect from "effect/Effect";
import type { WorkspaceError, WorkspaceService } from "../../services/Workspace.ts";
import { toText } from "../text/bytes.ts";
import { joinPath } from "../text/paths.ts";

/**
 * Reads many text files at once, from a folder or from a snapshot. Missing files are left out.
 * A path that ends in `/` asks for a folder, whose text is empty.
 */
export type TextReader<E = WorkspaceError> = (
  paths: ReadonlyArray<string>,
) => Effect.Effect<ReadonlyMap<string, string>, E>;

export const folderReader = (workspace: WorkspaceService, folder: string = workspace.root): TextReader =>
  Effect.fnUntraced(function* (paths) {
    const absolute = (path: string): string => joinPath(folder, path);
    const folders = paths.filter((path) => path.endsWith("/"));
    const contents = yield* workspace.readFiles(paths.map(absolute));
    const stats = folders.length > 0 ? yield* workspace.stat(folders.map(absolute)) : [];
    return new Map([
      ...paths.flatMap((path, index) => (contents[index] ? [[path, toText(contents[index])] as const] : [])),
      ...folders.flatMap((path, index) => (stats[index]?.kind === "directory" ? [[path, ""] as const] : [])),
    ]);
  });

export const readText = (
  workspace: WorkspaceService,
  path: string,
): Effect.Effect<string | undefined, WorkspaceError> =>
  Effect.map(workspace.readFiles([path]), ([bytes]) => bytes && toText(bytes));
