import * as Predicate from "effect/Predicate";
import { type Command, forEachChild, parse, type Redirection, type SyntaxNode, type Word } from "unbash";
import { baseName } from "../text/paths.ts";
import { isShell, scriptPosition, wrappedRanges } from "./wrappers.ts";

/** One simple command, wherever in a line it stands. */
export interface ShellCommand {
  /** With quotes removed. An expansion keeps its source text. */
  readonly words: ReadonlyArray<string>;
  /** How many words, from the first, are known without running anything. */
  readonly literalWords: number;
  /** It only runs another command, which is listed too. */
  readonly wrapper: boolean;
  /** Its output feeds a pipe, a substitution or a file. */
  readonly consumed: boolean;
  /** Its failure is swallowed, as by `|| true`. */
  readonly tolerated: boolean;
}

export interface ShellLine {
  readonly commands: ReadonlyArray<ShellCommand>;
  /** Files that redirections read and write. */
  readonly inputs: ReadonlyArray<string>;
  readonly outputs: ReadonlyArray<string>;
  /** The line may run something that is not listed: it does not parse, or it computes a command. */
  readonly opaque: boolean;
}

interface Place {
  readonly consumed: boolean;
  readonly tolerated: boolean;
  readonly depth: number;
}

type Token = { readonly value: string; readonly literal: boolean };

const MAX_DEPTH = 8;
const STATIC_PARTS = new Set(["Word", "Literal", "SingleQuoted", "DoubleQuoted", "AnsiCQuoted", "Glob"]);

const isStatic = (node: SyntaxNode): boolean => {
  let known = STATIC_PARTS.has(node.type);
  forEachChild(node, (child) => {
    known &&= isStatic(child);
  });
  return known;
};

const tokenOf = (word: Word | Command["args"][number]): Token =>
  word.type === "Word" ? { value: word.value, literal: isStatic(word) } : { value: word.text, literal: true };

const writesStdout = (redirect: Redirection): boolean =>
  redirect.type === "Redirect" &&
  /^&?>[>|]?$/.test(redirect.operator) &&
  redirect.target?.value !== "/dev/null" &&
  (redirect.descriptor?.type !== "FileDescriptor" || redirect.descriptor.value === 1);

/** Whether a command can do nothing but succeed. */
export const isNoOp = ([program = "", operand = "0"]: ReadonlyArray<string>): boolean =>
  ["true", ":", "echo", "printf"].includes(baseName(program)) || (program === "exit" && operand === "0");

const wordsOf = (node: SyntaxNode | undefined): ReadonlyArray<Token> =>
  node?.type === "Command" && node.name ? [node.name, ...node.args].map(tokenOf) : [];

/** Lists the commands of a line through lists, substitutions, wrappers and nested shells. */
export const parseShell = (line: string): ShellLine => {
  const commands: Array<ShellCommand> = [];
  const inputs: Array<string> = [];
  const outputs: Array<string> = [];
  let opaque = false;

  const addScript = (source: string, place: Place): void => {
    if (place.depth < MAX_DEPTH) visit(parse(source), { ...place, depth: place.depth + 1 });
    else opaque = true;
  };

  const addCommand = (tokens: ReadonlyArray<Token>, place: Place, stdin: string | undefined): void => {
    const words = tokens.map(({ value }) => value);
    const scriptAt = scriptPosition(words);
    const ranges = scriptAt === undefined ? wrappedRanges(words) : [];
    const readsScript =
      scriptAt === undefined && isShell(words[0] ?? "") && words.slice(1).every((word) => /^-(?!-\w)/.test(word));
    const unknownAt = tokens.findIndex(({ literal }) => !literal);
    commands.push({
      words,
      literalWords: unknownAt < 0 ? words.length : unknownAt,
      wrapper: words[0] !== "find" && (scriptAt !== undefined || ranges.length > 0 || readsScript),
      consumed: place.consumed,
      tolerated: place.tolerated,
    });
    opaque ||= unknownAt === 0 || /[*?]/.test(words[0] ?? "") || (readsScript && stdin === undefined);
    if (readsScript && stdin !== undefined) addScript(stdin, place);
    if (scriptAt !== undefined) {
      const script = tokens.slice(scriptAt, words[0] === "eval" || words[0] === "env" ? undefined : scriptAt + 1);
      addScript(script.map(({ value }) => value).join(" "), place);
    }
    for (const [start, end] of ranges) {
      if (place.depth < MAX_DEPTH) addCommand(tokens.slice(start, end), { ...place, depth: place.depth + 1 }, stdin);
      else opaque = true;
    }
  };

  const visit = (node: SyntaxNode, place: Place): void => {
    if (node.type === "Script" && node.errors?.length) opaque = true;
    if (node.type === "Redirect" && node.target && !/^(?:\d+|-)$/.test(node.target.value)) {
      (node.operator === "<" ? inputs : outputs).push(node.target.value);
    }
    if (node.type === "Command" && node.name) {
      const stdin = node.redirects
        .map((from) =>
          from.type === "HereDoc" ? from.body.text : from.type === "HereString" ? from.target?.value : undefined,
        )
        .findLast(Predicate.isString);
      addCommand(wordsOf(node), { ...place, consumed: place.consumed || node.redirects.some(writesStdout) }, stdin);
    }
    const last = node.type === "Pipeline" || node.type === "AndOr" ? node.commands.at(-1) : undefined;
    const swallows =
      node.type === "AndOr" && node.operators.at(-1) === "||" && isNoOp(wordsOf(last).map(({ value }) => value));
    const substitutes = node.type === "CommandExpansion" || node.type === "ProcessSubstitution";
    forEachChild(node, (child) =>
      visit(child, {
        depth: place.depth,
        consumed: place.consumed || substitutes || (node.type === "Pipeline" && child !== last),
        tolerated: place.tolerated || swallows,
      }),
    );
  };

  addScript(line, { consumed: false, tolerated: false, depth: 0 });
  return { commands, inputs, outputs, opaque };
};
