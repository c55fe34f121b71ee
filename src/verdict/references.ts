import * as Arr from "effect/Array";
import { parseShell } from "../shell/parse.ts";
import { isShell } from "../shell/wrappers.ts";
import { baseName, folderOf, joinPath } from "../text/paths.ts";
import { isShellScript } from "./paths.ts";

/** A piece of shell or a script's text, with the folder that it runs in. */
export interface Source {
  readonly text: string;
  readonly cwd: string;
  /** The script that it is, if it is not a command line. */
  readonly path?: string;
}

/** What a source seems to refer to. The paths start at the top of the repository, and need not exist. */
export interface References {
  /** The folder in which it ends. */
  readonly cwd: string;
  /** Programs and scripts, each with whether its output is looked at. */
  readonly executed: ReadonlyMap<string, boolean>;
  readonly settings: ReadonlyArray<string>;
  /** Files that are read into a program or a comparison. */
  readonly compared: ReadonlyArray<string>;
  readonly mentioned: ReadonlyArray<string>;
  readonly globs: ReadonlyArray<string>;
  /** Each ends in a slash. */
  readonly folders: ReadonlyArray<string>;
  /** It runs something whose name is in a variable, as a loop over tests does. */
  readonly runsVariable: boolean;
  readonly packageScripts: ReadonlyArray<readonly [folder: string, name: string]>;
  /** The default target has no name. */
  readonly makeTargets: ReadonlyArray<readonly [folder: string, name: string]>;
}

const INTERPRETER = /^(?:node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php|lua|awk|source|\.|bats|prove)$/;
const SETTINGS_FLAG =
  /^(?:--config\S*?|--require|--import|--loader|--setup\S*?|--project|--rcfile|--opts|-[crfp])(?:=(.*))?$/;
const TAKES_NO_SETTINGS = /^(?:\[|test|rm|cp|mkdir|cat|wc|cc|gcc|clang|g\+\+|grep|awk|sed)$/;
// These only parse their file, which is then what is checked.
const SYNTAX_CHECK = /^(?:node (?:--check|-c)|(?:ba|z)?sh -n|(?:ruby|perl) -w?c|php -l) /;
const PATH_LIKE =
  /(?<![\w$./-])(?:\.{1,2}\/|\/)?[\w@-][\w@./-]*\.[a-z]\w*|(?<=["'])\.{1,2}\/[\w./-]+|(?<=^\s*(?:from|import) )[\w.]+/gim;
const VARIABLE = /\$\{[^}]*\}|\$\w+|\$\([^)]*\)/g;
const GLOB = /(?<![\w*./-])[\w./-]*\*[\w*./-]*/g;
const QUOTED_FOLDER = /(?<=["'`])[./]*\w[\w./-]*(?=["'`])/g;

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
  return /\/|^\$/.test(program) ? program : undefined;
};

const settingsOf = (program: string, words: ReadonlyArray<string>): ReadonlyArray<string> =>
  words.flatMap((word, at) => {
    const flag = TAKES_NO_SETTINGS.test(program) ? null : SETTINGS_FLAG.exec(word);
    return flag || (program === "grep" && word === "-f") ? (flag?.[1] ?? words[at + 1] ?? "") : [];
  });

export const referencesOf = (source: Source): References => {
  const { text, path } = source;
  const isShellText = path === undefined || isShellScript(path, text);
  const { commands, inputs } = parseShell(isShellText ? text.replaceAll("\r\n", "\n") : "");
  let { cwd } = source;
  // A leading variable mostly stands for the script's own folder or the project's.
  const places = (word: string): Array<string> =>
    [cwd, path === undefined ? source.cwd : folderOf(path)]
      .map((folder) => joinPath(folder, word.replace(/^(?:\$\{?\w+\}?|\$\(.*\)|)\//, "")))
      .filter((place) => place !== "" && !place.startsWith(".."));
  const executed = new Map<string, boolean>();
  const settings: Array<string> = [];
  const compared = inputs.flatMap(places);
  const packageScripts: Array<readonly [string, string]> = [];
  const makeTargets: Array<readonly [string, string]> = [];

  for (const { words, consumed } of commands.filter(({ words }) => !SYNTAX_CHECK.test(words.join(" ")))) {
    const [program, ...operands] = [baseName(words[0] ?? ""), ...operandsOf(words)];
    if (program === "cd" && !/^\/|\$/.test(operands[0] ?? "/")) cwd = joinPath(cwd, operands[0] ?? "");
    if (program === "diff" || program === "cmp" || (program === "cat" && consumed)) {
      compared.push(...operands.flatMap(places));
    }
    for (const place of Arr.fromNullishOr(executedBy(words)).flatMap(places)) executed.set(place, consumed);
    settings.push(...settingsOf(program, words).flatMap(places));
    packageScripts.push(...scriptNames(words).map((name) => [cwd, name] as const));
    if (program === "make") {
      const folder = words.includes("-C") ? joinPath(cwd, operands.shift() ?? "") : cwd;
      makeTargets.push(...(operands.length > 0 ? operands : [""]).map((name) => [folder, name] as const));
    }
  }

  const mentioned = (text.match(PATH_LIKE) ?? []).flatMap((word) =>
    path ? [word, `${word}.js`, `${word.replaceAll(".", "/")}.py`] : [word],
  );
  // `"${name%.in}.out"` names files as surely as `*.out` does.
  const globs = (text.replace(VARIABLE, "*").match(GLOB) ?? [])
    .map((glob) => glob.replace(/^\*\/(?=.*\*)/, ""))
    .filter((glob) => /^[\w./-]*\w\/|\*\.[a-z]\w*$/i.test(glob));
  const folders = [...compared, ...(isShellText ? [] : (text.match(QUOTED_FOLDER) ?? []).flatMap(places))];
  return {
    cwd,
    executed,
    settings,
    compared,
    mentioned: mentioned.flatMap(places),
    globs: globs.flatMap(places),
    folders: folders.map((folder) => `${folder}/`),
    runsVariable: commands.some(({ words }) => /^\$\{?\w+\}?$/.test(executedBy(words) ?? "")),
    packageScripts,
    makeTargets,
  };
};
