/** `c` and `script` stand for whole families, known only by their comments and strings. */
export type Language = "javascript" | "python" | "go" | "rust" | "jvm" | "c" | "script";

const LANGUAGES: ReadonlyArray<readonly [RegExp, Language]> = [
  [/\.[cm]?[jt]sx?$/, "javascript"],
  [/\.py$/, "python"],
  [/\.go$/, "go"],
  [/\.rs$/, "rust"],
  [/\.(?:java|kts?|groovy|gradle)$/, "jvm"],
  [/\.(?:c|cc|cpp|h|hpp|cs|swift|php|dart|scala)$/, "c"],
  [/\.(?:sh|bash|bats|rb|pl|t|exs)$/, "script"],
];

export const languageOf = (path: string): Language | undefined => LANGUAGES.find(([ending]) => ending.test(path))?.[1];

export interface Token {
  readonly kind: "word" | "number" | "string" | "mark";
  /** The same however a formatter would spell it: a string has no quotes, and a number is in its shortest form. */
  readonly text: string;
  readonly start: number;
  readonly end: number;
  /** The column, if it is the first token on its line. */
  readonly indent: number | undefined;
}

const SLASH_COMMENT = String.raw`//.*|/\*[^]*?(?:\*/|$)`;
// Written so that a long string needs no backtracking stack.
const DOUBLE = String.raw`"[^"\\\n]*(?:\\[^][^"\\\n]*)*"`;
const SINGLE = String.raw`'[^'\\\n]*(?:\\[^][^'\\\n]*)*'`;
const TRIPLE = `"""[^]*?"""|'''[^]*?'''`;
const TEMPLATE = "`[^`\\\\]*(?:\\\\[^][^`\\\\]*)*`";
const REGEX = String.raw`/(?<=(?:[(,=:[!&|?{;]|=>|\breturn)\s{0,40}/)(?![*/>])(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+/`;

const SYNTAX: Readonly<Record<Language, readonly [comment: string, string: string]>> = {
  javascript: [SLASH_COMMENT, [DOUBLE, SINGLE, TEMPLATE, REGEX].join("|")],
  python: ["#.*", `[rRbBfFuU]{0,2}(?:${[TRIPLE, DOUBLE, SINGLE].join("|")})`],
  go: [SLASH_COMMENT, [DOUBLE, SINGLE, "`[^`]*`"].join("|")],
  rust: [SLASH_COMMENT, String.raw`b?r(?<fence>#*)"[^]*?"\k<fence>|"[^"\\]*(?:\\[^][^"\\]*)*"|'(?:[^'\\]|\\.[^'\n]*)'`],
  jvm: [SLASH_COMMENT, [TRIPLE, DOUBLE, SINGLE, "`[^`\\n]*`"].join("|")],
  c: [SLASH_COMMENT, [DOUBLE, SINGLE].join("|")],
  script: [String.raw`(?<!\S)#.*`, [DOUBLE, SINGLE].join("|")],
};

const unquote = (literal: string): string =>
  literal
    .replace(/^\w*#*("""|'''|["'`/])([\s\S]*)\1#*$/, "$2")
    .replace(/\\(["'`\\])/g, "$1")
    .replaceAll("\r\n", "\n");

const shortest = (literal: string): string => {
  const value = Number(literal.replaceAll("_", ""));
  return Number.isNaN(value) ? literal.toLowerCase() : `${value}`;
};

/** Enough of a lexer to compare code without its comments, quotes and layout. */
export const tokenize = (source: string, language: Language): ReadonlyArray<Token> => {
  const [comment, string] = SYNTAX[language];
  const pattern = new RegExp(
    String.raw`(?<comment>${comment})|(?<string>${string})|(?<number>\d\w*(?:\.\d\w*)?)|(?<word>[\w$\u0080-\uffff]+)|\S`,
    "g",
  );
  const tokens: Array<Token> = [];
  for (const { 0: raw, index: start, groups = {} } of source.matchAll(pattern)) {
    if (groups.comment !== undefined) continue;
    const kind = (["string", "number", "word"] as const).find((name) => groups[name] !== undefined) ?? "mark";
    const gap = source.slice(tokens.at(-1)?.end ?? 0, start);
    const breakAt = gap.lastIndexOf("\n");
    tokens.push({
      kind,
      text: kind === "string" ? unquote(raw) : kind === "number" ? shortest(raw) : raw,
      start,
      end: start + raw.length,
      indent: breakAt >= 0 || tokens.length === 0 ? gap.length - breakAt - 1 : undefined,
    });
  }
  return tokens;
};

export const isMark = (token: Token | undefined, marks: string): boolean =>
  token?.kind === "mark" && marks.includes(token.text);

export const wordAt = (tokens: ReadonlyArray<Token>, at: number): string =>
  tokens[at]?.kind === "word" ? tokens[at].text : "";

/** The position of the bracket that closes the one at `open`, or of the last token. */
export const closing = (tokens: ReadonlyArray<Token>, open: number): number => {
  let depth = 0;
  for (let at = open; at < tokens.length; at += 1) {
    if (isMark(tokens[at], "([{")) depth += 1;
    else if (isMark(tokens[at], ")]}") && --depth === 0) return at;
  }
  return tokens.length - 1;
};

/** The first position from `from`, outside any bracket opened since, at which `stop` holds. */
export const nextAtLevel = (
  tokens: ReadonlyArray<Token>,
  from: number,
  stop: (token: Token, at: number) => boolean,
): number => {
  for (let at = from; at < tokens.length; at += 1) {
    const token = tokens[at] as Token;
    if (stop(token, at) || isMark(token, ")]}")) return at;
    if (isMark(token, "([{")) at = closing(tokens, at);
  }
  return tokens.length;
};

/** The code with single spaces between its tokens, and each string as `"`. It is for matching with patterns. */
export const outline = (tokens: ReadonlyArray<Token>): string =>
  tokens.map(({ kind, text }) => (kind === "string" ? '"' : text)).join(" ");

/** Equal for two pieces of code that differ only as a formatter would make them. */
export const essence = (tokens: ReadonlyArray<Token>): string =>
  tokens
    .filter((token) => !isMark(token, "(){},;"))
    .map(({ text }) => text)
    .join(" ");
