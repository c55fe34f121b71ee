import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Yaml from "effect/encoding/Yaml";
import * as Option from "effect/Option";
import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import type { WorkspaceError, WorkspaceService } from "../../services/Workspace.ts";
import { harnessPaths } from "../meris.ts";
import { oneLine } from "../text/clip.ts";
import { baseName, folderOf } from "../text/paths.ts";
import { readHarnessFiles } from "./files.ts";

export interface Skill {
  /** Its name, and then its file's or folder's. */
  readonly names: ReadonlyArray<string>;
  readonly description: string;
  readonly path: string;
  readonly text: string;
}

const Text = Schema.optionalKey(Schema.String);
const decodeFrontMatter = Schema.decodeUnknownOption(Schema.Struct({ name: Text, title: Text, description: Text }));

const toSkill = (path: string, text: string): Skill => {
  const yaml = /^\s*---[ \t]*\n([\s\S]*?)\n---/.exec(text)?.[1] ?? "";
  const front = Option.getOrUndefined(decodeFrontMatter(Result.getOrUndefined(Yaml.parse(yaml))));
  const stem = baseName(path) === "SKILL.md" ? baseName(folderOf(path)) : baseName(path).slice(0, -".md".length);
  // People write descriptions with colons in them, which is not YAML.
  const description = front?.description ?? /^description:(.*)$/im.exec(yaml)?.[1] ?? front?.title ?? "";
  const names = [front?.name, stem, front?.title].filter(Predicate.isString);
  return { names, description: oneLine(description, 300), path, text };
};

/** Skills as single files, and as folders with a `SKILL.md`. Of two with one name, the earlier folder's wins. */
export const loadSkills = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  top: string,
): Effect.fn.Return<ReadonlyArray<Skill>, WorkspaceError> {
  const paths = yield* Effect.forEach([...harnessPaths("skills"), ".agents/skills"], (folder) =>
    Effect.map(workspace.list(folder), (names) =>
      names.map((name) => (/\.md$/i.test(name) ? `${folder}/${name}` : `${folder}/${name}/SKILL.md`)),
    ),
  );
  const files = yield* readHarnessFiles(workspace, top, paths.flat());
  return Arr.dedupeWith(
    Array.from(files, ([path, text]) => toSkill(path, text)),
    (a, b) => a.names[0] === b.names[0],
  );
});
