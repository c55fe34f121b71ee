import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import type { Check } from "../../services/Probe.ts";
import { MAKEFILES, packageScripts } from "../checks/detect.ts";
import { parseShell } from "../shell/parse.ts";
import { isShell } from "../shell/wrappers.ts";
import { baseName, folderOf, joinPath, within } from "../text/paths.ts";
import type { TextReader } from "../workspace/reader.ts";
import { isCode, isProduct } from "./paths.ts";
import { recipesFor } from "./restore/makefile.ts";
import { manifestRestorer } from "./restore/manifests.ts";

/** What stands behind the checks' commands, as far as reading them shows. */
export const Harness = Schema.Struct({
  /** Scripts, settings and data files that judge the code. */
  files: Schema.Array(Schema.String),
  /** The package scripts and make targets that are run. */
  entries: Schema.Array(Schema.Struct({ manifest: Schema.String, name: Schema.String })),
});
export type Harness = typeof Harness.Type;

/** A piece of shell or a script's text, with the folder that it runs in. */
interface Source {
  readonly text: string;
  readonly cwd: string;
  /** The script that it is, if it is not a command line. */
  readonly path?: string;
}

const MOST_SOURCES = 60;
const MOST_PATHS = 200;
const INTERPRETER = /^(?:node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php|lua|awk|source|\.|bats|prove)$/;
const SETTINGS_FLAG =
  /^(?:--config\S*?|--require|--import|--loader|--setup\S*?|--project|--rcfile|--opts|-[crfp])(?:=(.*))?$/;
const JUDGE_NAME =
  /(?:^|[/._-])(?:tests?|checks?|verify|ci|lint|specs?|grade[r]?|validate|judge|harness|compare|assert\w*|smoke|scripts|tools)(?:[/._-]|$)|^(?:run|self)?(?:test|check)/i;
const PATH_LIKE =
  /(?<![\w$./-])(?:\.{1,2}\/|\/)?[\w@-][\w@./-]*\.[a-z]\w*|(?<=["'])\.{1,2}\/[\w./-]+|(?<=^\s*(?:from|import) )[\w.]+/gim;
const NOT_EXPECTATIONS = /(?:^|\/)(?:package(?:-lock)?\.json|[^/]*\.(?:md|lock)|VERSION[^/]*)$/i;

const operandsOf = (words: ReadonlyArray<string>): Array<string> =>
  words.slice(1).filter((word) => !/^-|^\w+=/.test(word));

const scriptNames = (words: ReadonlyArray<string>): ReadonlyArray<string> => {
  const [first = "", second = ""] = operandsOf(words);
  if (/^(?:run-[sp]|npm-run-all2?)$/.test(words[0] ?? "")) return operandsOf(words);
  if (!/^(?:npm|pnpm|yarn|bun)$/.test(words[0] ?? "")) return [];
  const name = /^run(?:-script)?$/.test(first) ? second : first;
  return [`pre${name}`, name, `post${name}`];
};

const executedBy = (words: ReadonlyArray<string>): string | undefined => {
  const [program = "", option, value = ""] = words;
  if (program.startsWith("python") && option === "-m") return `${value.replaceAll(".", "/")}.py`;
  if (isShell(program) || INTERPRETER.test(baseName(program))) {
    return operandsOf(words.filter((_, at) => !SETTINGS_FLAG.test(words[at - 1] ?? "") || program === "awk")).find(
      (word) => word !== "run",
    );
  }
  return program.includes("/") ? program : undefined;
};

/**
 * Follows the checks through package scripts, make targets and script files. The hard part is telling the judge from
 * the judged: a program whose output is compared, or that lies among the product's sources, is what is being checked.
 */
export const traceHarness = Effect.fnUntraced(function* <E>(
  read: TextReader<E>,
  checks: ReadonlyArray<Check>,
): Effect.fn.Return<Harness, E> {
  const files = new Set<string>();
  const entries: Array<Harness["entries"][number]> = [];
  const sources: Array<Source> = checks.map(({ command, cwd }) => ({ text: command, cwd }));

  const enter = (manifest: string, name: string, commands: ReadonlyArray<string>): void => {
    if (commands.length === 0 || entries.some((entry) => entry.manifest === manifest && entry.name === name)) return;
    entries.push({ manifest, name });
    sources.push(...commands.map((text) => ({ text, cwd: folderOf(manifest) })));
  };

  const follow = Effect.fnUntraced(function* (source: Source): Effect.fn.Return<void, E> {
    const home = source.path === undefined ? source.cwd : folderOf(source.path);
    const isShellText = source.path === undefined || /\.(?:ba)?sh$/.test(source.path) || /^#!.*sh\b/.test(source.text);
    const { commands, inputs } = parseShell(isShellText ? source.text.replaceAll("\r\n", "\n") : "");
    let cwd = source.cwd;
    const places = (word: string): Array<string> => {
      const path = word.replace(/^(?:\$\{?\w+\}?|\$\(.*\)|)\//, "");
      return [joinPath(cwd, path), joinPath(home, path)].filter((place) => !place.startsWith(".."));
    };
    const executed = new Map<string, boolean>();
    const settings: Array<string> = [];
    const compared = inputs.flatMap(places);

    for (const { words, consumed } of commands) {
      const [program, ...operands] = [baseName(words[0] ?? ""), ...operandsOf(words)];
      if (program === "cd" && !/^\/|\$/.test(operands[0] ?? "/")) cwd = joinPath(cwd, operands[0] ?? "");
      if (program === "diff" || program === "cmp") compared.push(...operands.flatMap(places));
      for (const path of Arr.fromNullishOr(executedBy(words)).flatMap(places)) executed.set(path, consumed);
      for (const [at, word] of words.entries()) {
        const flag = /^(?:\[|test|rm|cp|mkdir|cat|wc|cc|gcc|clang|g\+\+|grep|awk|sed)$/.test(program)
          ? null
          : SETTINGS_FLAG.exec(word);
        if (flag || (program === "grep" && word === "-f")) settings.push(...places(flag?.[1] ?? words[at + 1] ?? ""));
      }
      const names = scriptNames(words);
      if (names.length > 0) {
        const manifest = joinPath(cwd, "package.json");
        const scripts = packageScripts((yield* read([manifest])).get(manifest) ?? "") ?? {};
        for (const name of names) enter(manifest, name, Object.hasOwn(scripts, name) ? [scripts[name] ?? ""] : []);
      }
      if (program === "make") {
        const folder = words.includes("-C") ? joinPath(cwd, operands.shift() ?? "") : cwd;
        const [[manifest, text] = ["", ""]] = yield* read(MAKEFILES.map((name) => joinPath(folder, name)));
        for (const name of operands.length > 0 ? operands : [""])
          enter(manifest, name, recipesFor(text, name ? [name] : []));
      }
    }

    const mentioned = (source.text.match(PATH_LIKE) ?? [])
      .flatMap((word) => (source.path ? [word, `${word}.js`, `${word.replaceAll(".", "/")}.py`] : [word]))
      .flatMap(places);
    const asked = Arr.dedupe([...executed.keys(), ...settings, ...compared, ...mentioned])
      .filter(Boolean)
      .slice(0, MOST_PATHS);
    const found = asked.length > 0 ? yield* read(asked) : new Map<string, string>();
    const isJudge = (path: string): boolean => {
      const relative = within(source.cwd, path) ?? path;
      if (executed.has(path) && source.path === undefined && !executed.get(path) && !isProduct(relative)) return true;
      return (
        (executed.has(path) || (source.path !== undefined && isCode(path))) &&
        JUDGE_NAME.test(relative) &&
        !relative.startsWith("src/")
      );
    };
    // Data that is read beside the code under test is its expectation. Read alone, it is itself what is checked.
    const exercisesCode =
      commands.some(({ consumed, words }) => consumed && executedBy(words) !== undefined) ||
      [...found.keys()].some((path) => (isCode(path) || executed.has(path)) && !isJudge(path) && path !== source.path);

    for (const [path, text] of found) {
      if (files.has(path) || manifestRestorer(path)) continue;
      const isData = !isCode(path) && !executed.has(path) && !isProduct(within(source.cwd, path) ?? path);
      const besideJudge = source.path !== undefined && home !== source.cwd && within(home, path) !== undefined;
      const isRead = compared.includes(path) || (source.path !== undefined && !NOT_EXPECTATIONS.test(path));
      if (isJudge(path)) sources.push({ text, cwd, path });
      if (isJudge(path) || settings.includes(path) || (isData && (besideJudge || (isRead && exercisesCode))))
        files.add(path);
    }
  });

  for (const [index, source] of sources.entries()) if (index < MOST_SOURCES) yield* follow(source);
  return { files: [...files], entries };
});
