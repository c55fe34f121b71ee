import * as CommandLine from "effect/process/CommandLine";
import * as Result from "effect/Result";

// Workspace paths are POSIX paths, wherever Mouser itself runs.

/** Joins and normalises. An absolute part starts afresh, and the current folder is "". */
export const joinPath = (...parts: ReadonlyArray<string>): string => {
  const start = parts.findLastIndex((part) => part.startsWith("/"));
  const segments: Array<string> = [];
  for (const segment of parts.slice(Math.max(0, start)).flatMap((part) => part.split("/"))) {
    if (segment === ".." && (start >= 0 || (segments.length > 0 && segments.at(-1) !== ".."))) segments.pop();
    else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  return (start >= 0 ? "/" : "") + segments.join("/");
};

export const baseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

export const folderOf = (path: string): string => joinPath(path, "..");

/** `path` as seen from `folder`, or `undefined` if it lies outside. */
export const within = (folder: string, path: string): string | undefined => {
  if (path === folder) return "";
  const prefix = folder === "" || folder === "/" ? folder : `${folder}/`;
  return path.startsWith(prefix) ? path.slice(prefix.length) : undefined;
};

/** A relative folder and those above it, nearest first: `a/b`, `a`, "". */
export const upwards = (folder: string): Array<string> =>
  folder === "" ? [""] : [folder, ...upwards(folderOf(folder))];

/** Quotes a path, or any other word, for a POSIX shell. */
export const shellPath = (path: string): string => Result.getOrThrow(CommandLine.quote(path));
