import { closing, isMark, type Language, languageOf, nextAtLevel, outline, type Token, wordAt } from "./tokens.ts";

/** A test as it is written. `from` and `to` are the positions of its first and last tokens. */
export interface Declaration {
  /** `\0` stands for a part that is computed. */
  readonly name: string;
  readonly from: number;
  readonly to: number;
  /** Everything but its name. */
  readonly body: ReadonlyArray<Token>;
  /** It is marked to be skipped, at least under some condition. */
  readonly disabled: boolean;
}

type Finder = (tokens: ReadonlyArray<Token>) => Array<Declaration>;

const JS_DISABLED =
  /^x\w+|^[^(]*\. (?:skip|skipIf|runIf|todo|failing|fails)\b|, \{[^{}]*\b(?:skip|todo|expectFailure) : (?!false\b)/;

const titleOf = (tokens: ReadonlyArray<Token>): string =>
  tokens
    .filter((token) => !isMark(token, "+"))
    .map(({ kind, text }) => (kind === "string" ? text.replace(/\$\{[^}]*\}|%[sdifjop#]|\$[a-z][\w.]*/gi, "\0") : "\0"))
    .join("")
    .replace(/\0+/g, "\0");

/** The position of the call's own bracket, after modifiers such as `.skip` and `.each(table)`. */
const callBracket = (tokens: ReadonlyArray<Token>, name: number): number => {
  let at = name + 1;
  while (isMark(tokens[at], ".")) {
    const takesArguments = /^(?:each|for|skipIf|runIf)$/.test(wordAt(tokens, at + 1));
    at += 2;
    if (takesArguments) at = (isMark(tokens[at], "(") ? closing(tokens, at) : at) + 1;
  }
  return at;
};

const javascript: Finder = (tokens) => {
  const found: Array<Declaration> = [];
  let skippedUntil = -1;
  for (let from = 0; from < tokens.length; from += 1) {
    const [, kind] = /^[xf]?(it|test|specify|describe|suite|context)$/.exec(wordAt(tokens, from)) ?? [];
    const open = kind ? callBracket(tokens, from) : -1;
    if (!isMark(tokens[open], "(")) continue;
    const comma = nextAtLevel(tokens, open + 1, (token) => isMark(token, ","));
    if (!isMark(tokens[comma], ",") || wordAt(tokens, from - 1) === "function") continue;
    const to = closing(tokens, open);
    const optionsEnd = isMark(tokens[comma + 1], "{") ? closing(tokens, comma + 1) : comma;
    const marked = JS_DISABLED.test(outline(tokens.slice(from, optionsEnd + 1)));
    const title = tokens.slice(open + 1, comma);
    if (/describe|suite|context/.test(kind ?? "")) skippedUntil = marked ? Math.max(skippedUntil, to) : skippedUntil;
    else if (
      title.some((token) => token.kind === "string") ||
      /= >|function/.test(outline(tokens.slice(comma, comma + 12)))
    ) {
      const body = [...tokens.slice(from + 1, open), ...tokens.slice(comma + 1, to)];
      const disabled = marked || from < skippedUntil || /\b(?:this|t|ctx) \. (?:skip|todo) \(/.test(outline(body));
      found.push({ name: titleOf(title), from, to, body, disabled });
    }
  }
  return found;
};

/** A test whose name is one token, with the marks above it. */
const named = (tokens: ReadonlyArray<Token>, from: number, name: number, to: number, disabled: RegExp): Declaration => {
  const body = [...tokens.slice(from, name), ...tokens.slice(name + 1, to + 1)];
  return { name: tokens[name]?.text ?? "", from, to, body, disabled: disabled.test(outline(body)) };
};

const python: Finder = (tokens) => {
  const found: Array<Declaration> = [];
  let decorated: number | undefined;
  for (let at = 0; at < tokens.length; ) {
    const lineEnd = nextAtLevel(tokens, at, ({ indent }, index) => index > at && indent !== undefined);
    const keyword = wordAt(tokens, at) === "async" ? at + 1 : at;
    if (wordAt(tokens, keyword) === "def" && wordAt(tokens, keyword + 1).startsWith("test")) {
      const level = tokens[at]?.indent ?? 0;
      const end = nextAtLevel(tokens, keyword + 1, ({ indent }) => indent !== undefined && indent <= level);
      const test = named(tokens, decorated ?? at, keyword + 1, end - 1, /[@.] (?:skip\w*|xfail|expectedFailure)\b/);
      if (!/^@ (?:pytest \. )?fixture\b/.test(outline(test.body))) found.push(test);
    }
    decorated = isMark(tokens[at], "@") ? (decorated ?? at) : undefined;
    at = Math.max(lineEnd, at + 1);
  }
  return found;
};

const bodyEnd = (tokens: ReadonlyArray<Token>, name: number): number =>
  closing(
    tokens,
    nextAtLevel(tokens, name, (token) => isMark(token, "{")),
  );

const go: Finder = (tokens) =>
  tokens.flatMap((_, at) =>
    wordAt(tokens, at) === "func" && /^(?:Test(?!Main$)|Fuzz)(?![a-z])/.test(wordAt(tokens, at + 1))
      ? [named(tokens, at, at + 1, bodyEnd(tokens, at + 1), /\. Skip(?:f|Now)? \(/)]
      : [],
  );

/** Tests that are marked by one of a run of attributes, which `skip` steps over one at a time. */
const attributed =
  (skip: (tokens: ReadonlyArray<Token>, at: number) => number, isTest: RegExp, disabled: RegExp): Finder =>
  (tokens) => {
    const found: Array<Declaration> = [];
    for (let from = 0; from < tokens.length; from += 1) {
      let at = from;
      for (let next = skip(tokens, at); next > at; next = skip(tokens, at)) at = next;
      if (at === from) continue;
      if (isTest.test(outline(tokens.slice(from, at)))) {
        const name = nextAtLevel(tokens, at, (token) => isMark(token, "(")) - 1;
        found.push(named(tokens, from, name, bodyEnd(tokens, name), disabled));
      }
      from = at - 1;
    }
    return found;
  };

export const afterRustAttribute = (tokens: ReadonlyArray<Token>, at: number): number =>
  isMark(tokens[at], "#") && isMark(tokens[at + 1], "[") ? closing(tokens, at + 1) + 1 : at;

const afterAnnotation = (tokens: ReadonlyArray<Token>, at: number): number => {
  if (!isMark(tokens[at], "@")) return at;
  let next = at + 2;
  while (isMark(tokens[next], ".")) next += 2;
  return isMark(tokens[next], "(") ? closing(tokens, next) + 1 : next;
};

export const RUST_TEST: RegExp = /# \[ (?:\w+ : : )*(?:test|rstest|test_case)\b/;

const FINDERS: Readonly<Partial<Record<Language, Finder>>> = {
  javascript,
  python,
  go,
  rust: attributed(afterRustAttribute, RUST_TEST, /# \[ ignore\b/),
  jvm: attributed(
    afterAnnotation,
    /[@.] (?:Parameterized|Repeated)?Test\b/,
    /@ (?:Disabled|Ignore)|\bassume(?:True|False|That) \(/,
  ),
};

export const declarationsIn = (tokens: ReadonlyArray<Token>, language: Language): ReadonlyArray<Declaration> =>
  FINDERS[language]?.(tokens) ?? [];

/** Whether the tests in a file of this name can be told apart. In other files only assertions are found, if anything. */
export const readsDeclarations = (path: string): boolean => Object.hasOwn(FINDERS, languageOf(path) ?? "");
