import * as Effect from "effect/Effect";
import { DEFAULT_POLICY } from "../../services/Policy.ts";
import type { WorkspaceError, WorkspaceService } from "../../services/Workspace.ts";
import { isReadable } from "../agent/tools/guard.ts";
import { harnessPaths } from "../meris.ts";
import { within } from "../text/paths.ts";
import { folderReader } from "../workspace/reader.ts";

/** Reads files that go into a prompt. A link must not lead them out of the repository, or to a secret within it. */
export const readHarnessFiles = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  top: string,
  paths: ReadonlyArray<string>,
): Effect.fn.Return<ReadonlyMap<string, string>, WorkspaceError> {
  const readable = isReadable(DEFAULT_POLICY);
  const found = yield* Effect.filter([...(yield* folderReader(workspace)(paths))], ([path]) =>
    Effect.map(workspace.realPath(path), (real) => {
      const inside = within(top, real);
      return inside !== undefined && readable(inside);
    }),
  );
  return new Map(found.map(([path, text]) => [path, text.replaceAll("\r\n", "\n")]));
});

/** A harness file from `.mouse/`, or else from `.meris/`. */
export const readHarnessFile = (
  workspace: WorkspaceService,
  name: string,
): Effect.Effect<string | undefined, WorkspaceError> =>
  Effect.map(readHarnessFiles(workspace, workspace.root, harnessPaths(name)), (files) => [...files.values()][0]);

/** Where a harness file is written: in `.meris/` if that is where the project keeps it, or all of its files. */
export const harnessHome = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  name: string,
): Effect.fn.Return<string, WorkspaceError> {
  const [own, meris] = harnessPaths(name);
  const [ownFile, merisFile, ownFolder, merisFolder] = yield* workspace.stat([own, meris, ...harnessPaths("")]);
  return !ownFile && (merisFile || (merisFolder && !ownFolder)) ? meris : own;
});
