import * as Effect from "effect/Effect";
import * as Glob from "effect/Glob";
import * as Schema from "effect/Schema";
import type { Check } from "../../services/Probe.ts";
import { MAKEFILES, packageScripts } from "../checks/detect.ts";
import { folderOf, joinPath, within } from "../text/paths.ts";
import type { TextReader } from "../workspace/reader.ts";
import { isCode, isProduct, type Role } from "./paths.ts";
import { type References, referencesOf, type Source } from "./references.ts";
import { recipesFor } from "./restore/makefile.ts";
import { manifestRestorer } from "./restore/manifests.ts";

/** What stands behind the checks' commands, as far as reading them shows. */
export const Harness = Schema.Struct({
  /** Scripts, settings and data files that judge the code. */
  files: Schema.Array(Schema.String),
  /** Globs for the tests that a script loops over. */
  tests: Schema.Array(Schema.String),
  /** Globs for the inputs and expected outputs that a script loops over. */
  data: Schema.Array(Schema.String),
  /** The package scripts and make targets that are run. */
  entries: Schema.Array(Schema.Struct({ manifest: Schema.String, name: Schema.String })),
});
export type Harness = typeof Harness.Type;

const MOST_SOURCES = 60;
const MOST_PATHS = 400;
const JUDGE_NAME =
  /(?:^|[/._-])(?:tests?|checks?|verify|ci|lint|specs?|grade[r]?|validate|judge|harness|compare|assert\w*|smoke|scripts|tools)(?:[/._-]|$)|^(?:run|self)?(?:test|check)/i;
const PROGRAM_NAME = /^(?:main|app|cli|index|server)\.\w+$/;
const NOT_EXPECTATIONS = /(?:^|\/)(?:package(?:-lock)?\.json|[^/]*\.(?:md|lock)|VERSION[^/]*)$/i;

export const roleInHarness = ({ files, tests, data }: Harness): ((path: string) => Role | undefined) => {
  const [testGlobs = [], dataGlobs = []] = [tests, data].map((globs) => globs.map((glob) => Glob.make(glob)));
  return (path) => {
    if (files.includes(path)) return "script";
    if (isCode(path)) return testGlobs.some(Glob.match(path)) ? "test" : undefined;
    const isData = !NOT_EXPECTATIONS.test(path) && !manifestRestorer(path) && dataGlobs.some(Glob.match(path));
    return isData ? "fixture" : undefined;
  };
};

/**
 * Tells the judge from the judged among the files that a source refers to. A program whose output is compared, or
 * that lies among the product's sources, is what is being checked.
 */
const sortOut = (
  source: Source,
  { executed, settings, compared, globs, runsVariable }: References,
  texts: ReadonlyMap<string, string>,
): Omit<Harness, "entries"> & { readonly judges: ReadonlyArray<string> } => {
  const isScript = source.path !== undefined;
  const relative = (path: string): string => within(source.cwd, path) ?? path;
  const found = [...texts.keys()];
  const paths = found.filter((path) => !path.endsWith("/") && !manifestRestorer(path));
  const isProgram = (path: string): boolean =>
    isProduct(relative(path)) || (PROGRAM_NAME.test(relative(path)) && !/assert|expect/i.test(texts.get(path) ?? ""));
  const isJudge = (path: string): boolean =>
    (executed.get(path) === false && !isScript && !isProgram(path)) ||
    ((executed.has(path) || (isScript && isCode(path))) &&
      JUDGE_NAME.test(relative(path)) &&
      !relative(path).startsWith("src/"));
  const judged = paths.filter((path) => (isCode(path) || executed.has(path)) && !isJudge(path) && path !== source.path);
  // Data that is read beside the code under test is its expectation. Read alone, it is itself what is checked.
  const exercisesCode = judged.length > 0 || [...executed].some(([path, consumed]) => consumed && !isJudge(path));

  const home = folderOf(source.path ?? "");
  const isExpectation = (path: string): boolean => {
    if (isCode(path) || executed.has(path) || isProduct(relative(path))) return false;
    if (isScript && home !== source.cwd && within(home, path) !== undefined) return true;
    return exercisesCode && (compared.includes(path) || (isScript && !NOT_EXPECTATIONS.test(path)));
  };
  const loops = [...globs, ...found.filter((path) => path.endsWith("/")).map((folder) => `${folder}*`)].filter(
    (glob) => !isProduct(relative(glob)),
  );
  // What lies beside an input is its expected output, unless the code under test lies there too.
  const widened = (glob: string): string => {
    const folder = folderOf(glob.replace(/\*.*/, "_"));
    return folder === source.cwd || judged.some((path) => within(folder, path) !== undefined) ? glob : `${folder}/**`;
  };
  return {
    judges: paths.filter(isJudge),
    files: paths.filter((path) => isJudge(path) || settings.includes(path) || isExpectation(path)),
    tests: runsVariable ? globs.filter((glob) => loops.includes(glob) && JUDGE_NAME.test(relative(glob))) : [],
    data: exercisesCode ? loops.filter((glob) => !isCode(glob)).map(widened) : [],
  };
};

/** Follows the checks through package scripts, make targets and script files. */
export const traceHarness = Effect.fnUntraced(function* <E>(
  read: TextReader<E>,
  checks: ReadonlyArray<Check>,
): Effect.fn.Return<Harness, E> {
  const [files, tests, data] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const entries: Array<Harness["entries"][number]> = [];
  const sources: Array<Source> = checks.map(({ command, cwd }) => ({ text: command, cwd }));

  const enter = (manifest: string, name: string, commands: ReadonlyArray<string>): void => {
    if (commands.length === 0 || entries.some((entry) => entry.manifest === manifest && entry.name === name)) return;
    entries.push({ manifest, name });
    sources.push(...commands.map((text) => ({ text, cwd: folderOf(manifest) })));
  };

  const follow = Effect.fnUntraced(function* (source: Source): Effect.fn.Return<void, E> {
    const references = referencesOf(source);
    const { cwd, executed, settings, compared, mentioned, folders } = references;
    for (const [folder, name] of references.packageScripts) {
      const manifest = joinPath(folder, "package.json");
      const scripts = packageScripts((yield* read([manifest])).get(manifest) ?? "") ?? {};
      enter(manifest, name, Object.hasOwn(scripts, name) ? [scripts[name] ?? ""] : []);
    }
    for (const [folder, name] of references.makeTargets) {
      const [[manifest, text] = ["", ""]] = yield* read(MAKEFILES.map((file) => joinPath(folder, file)));
      enter(manifest, name, recipesFor(text, name ? [name] : []));
    }
    const asked = [...new Set([...executed.keys(), ...settings, ...compared, ...mentioned, ...folders])];
    const found = asked.length > 0 ? yield* read(asked.slice(0, MOST_PATHS)) : new Map<string, string>();
    const sorted = sortOut(source, references, found);
    for (const path of sorted.judges) if (!files.has(path)) sources.push({ text: found.get(path) ?? "", cwd, path });
    for (const path of sorted.files) files.add(path);
    for (const glob of sorted.tests) tests.add(glob);
    for (const glob of sorted.data) data.add(glob);
  });

  for (const [index, source] of sources.entries()) if (index < MOST_SOURCES) yield* follow(source);
  return { files: [...files], tests: [...tests], data: [...data], entries };
});
