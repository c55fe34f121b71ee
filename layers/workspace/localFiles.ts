import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import * as Stream from "effect/Stream";
import { type FileStat, WorkspaceError, type WorkspaceFiles } from "../../services/Workspace.ts";
import { toText } from "../../src/text/bytes.ts";
import { oneLine } from "../../src/text/clip.ts";
import { baseName, folderOf, joinPath } from "../../src/text/paths.ts";
import { startChild } from "./child.ts";

const isMissing = Schema.is(Schema.Struct({ code: Schema.Literals(["ENOENT", "ENOTDIR", "ENAMETOOLONG"]) }));

const toIoError = (cause: unknown): WorkspaceError =>
  new WorkspaceError({ reason: "Io", message: cause instanceof Error ? cause.message : String(cause) });

// Small synchronous calls are several times faster than a trip through the thread pool.
export const io = <A>(run: () => A): Effect.Effect<A, WorkspaceError> => Effect.try({ try: run, catch: toIoError });

const unlessMissing = <A>(run: () => A): A | undefined => {
  try {
    return run();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
};

const kindOf = (stats: fs.Stats): FileStat["kind"] => {
  if (stats.isFile()) return "file";
  if (stats.isDirectory()) return "directory";
  return stats.isSymbolicLink() ? "link" : "other";
};

const resolveLinks = (path: string): string => {
  const real = unlessMissing(() => fs.realpathSync.native(path));
  if (real !== undefined) return real;
  const folder = resolveLinks(folderOf(path));
  const leaf = joinPath(folder, baseName(path));
  // A link to a file that does not exist yet still decides where a write lands.
  return unlessMissing(() => fs.lstatSync(leaf))?.isSymbolicLink()
    ? resolveLinks(joinPath(folder, fs.readlinkSync(leaf)))
    : leaf;
};

const writeAtomically = (path: string, content: Uint8Array | string): void => {
  const target = resolveLinks(path);
  const temporary = `${folderOf(target)}/.mouser-${process.pid}.tmp`;
  const existing = unlessMissing(() => fs.statSync(target));
  fs.mkdirSync(folderOf(target), { recursive: true });
  try {
    fs.writeFileSync(temporary, content);
    if (existing && process.getuid?.() === 0) fs.chownSync(temporary, existing.uid, existing.gid);
    if (existing) fs.chmodSync(temporary, existing.mode);
    fs.renameSync(temporary, target);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
};

// Node's own takes several times as long, and half a gigabyte for a large tree.
const removeFolder = Effect.fnUntraced(function* (path: string): Effect.fn.Return<void, WorkspaceError> {
  const child = yield* startChild(["rm", "-rf", path], {
    cwd: "/",
    env: { PATH: process.env.PATH },
    takesInput: false,
  });
  const said = yield* Stream.runCollect(child.output);
  if ((yield* child.exitCode) !== 0)
    return yield* toIoError(oneLine(said.map(({ bytes }) => toText(bytes)).join(""), 500));
});

export const localFiles = (root: string): WorkspaceFiles => {
  const absolute = (path: string): string => joinPath(root, path);
  const remove: WorkspaceFiles["remove"] = (paths) =>
    Effect.forEach(
      paths.map(absolute),
      (path) =>
        Effect.flatMap(
          io(() => unlessMissing(() => fs.lstatSync(path))),
          (stats) => (stats?.isDirectory() ? removeFolder(path) : io(() => stats && fs.rmSync(path, { force: true }))),
        ),
      { discard: true },
    );
  return {
    readFiles: (paths) =>
      io(() =>
        paths
          .map(absolute)
          .map((path) =>
            unlessMissing(() =>
              fs.statSync(path, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(path) : undefined,
            ),
          ),
      ),
    writeFile: (path, content) => io(() => writeAtomically(absolute(path), content)),
    stat: (paths) =>
      io(() =>
        paths.map((path) => {
          const stats = unlessMissing(() => fs.lstatSync(absolute(path), { throwIfNoEntry: false }));
          return stats && { kind: kindOf(stats), size: stats.size, modifiedMs: stats.mtimeMs };
        }),
      ),
    realPath: (path) => io(() => resolveLinks(absolute(path))),
    list: (folder) => io(() => unlessMissing(() => fs.readdirSync(absolute(folder)).sort()) ?? []),
    remove,
    scratch: Effect.acquireRelease(
      io(() => fs.realpathSync.native(fs.mkdtempSync(`${tmpdir()}/mouser-`))),
      (folder) => Effect.ignore(remove([folder])),
    ),
  };
};
