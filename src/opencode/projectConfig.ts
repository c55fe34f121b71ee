import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import type * as Scope from "effect/Scope";
import type { WorkspaceError, WorkspaceService } from "../../services/Workspace.ts";
import { toText } from "../text/bytes.ts";
import { folderOf, joinPath, upwards } from "../text/paths.ts";
import { folderReader } from "../workspace/reader.ts";
import { mergeConfig, type OpenCodeConfig, parseConfig } from "./config.ts";

/** Where a repository may keep settings for OpenCode. Later files win. */
export const projectConfigPaths = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
): Effect.fn.Return<ReadonlyArray<string>, WorkspaceError> {
  const above = upwards(workspace.root.slice(1)).map((folder) => `/${folder}`);
  const top = (yield* workspace.stat(above.map((folder) => joinPath(folder, ".git")))).findIndex(Boolean);
  const folders = (top < 0 ? above : above.slice(0, top + 1)).toReversed();
  return ["opencode", ".opencode/opencode"].flatMap((name) =>
    folders.flatMap((folder) => [joinPath(folder, `${name}.json`), joinPath(folder, `${name}.jsonc`)]),
  );
});

/** The providers that these files define, in a form that works from any folder. OpenCode reports a broken file. */
export const providersOf = (files: ReadonlyMap<string, string>): OpenCodeConfig =>
  Array.from(files, ([path, text]): OpenCodeConfig => {
    const anchored = text.replace(/\{file:(?![/~])/g, () => `{file:${folderOf(path)}/`);
    return { provider: Result.getOrUndefined(parseConfig(anchored))?.provider ?? {} };
  }).reduce(mergeConfig, {});

const withSchemaLine = (text: string): string =>
  text.replace(/^\s*\{/, '{\n  "$schema": "https://opencode.ai/config.json",');

/** OpenCode adds `$schema` to the settings that it loads. That is not the agent's work, so the scope undoes it. */
export const undoSchemaLines = (
  workspace: WorkspaceService,
  paths: ReadonlyArray<string>,
): Effect.Effect<void, WorkspaceError, Scope.Scope> =>
  Effect.acquireRelease(workspace.readFiles(paths), (before) =>
    Effect.gen(function* () {
      const after = yield* folderReader(workspace)(paths);
      for (const [index, path] of paths.entries()) {
        const original = before[index];
        if (original && after.get(path) === withSchemaLine(toText(original)))
          yield* workspace.writeFile(path, original);
      }
    }).pipe(Effect.ignore),
  ).pipe(Effect.asVoid);
