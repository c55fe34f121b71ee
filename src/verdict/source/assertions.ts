import { essence, isMark, type Language, nextAtLevel, outline, type Token, wordAt } from "./tokens.ts";

export interface Assertion {
  readonly essence: string;
  /** Its numbers and one-word strings. Longer strings are mostly messages, which may be reworded. */
  readonly values: ReadonlyArray<string>;
}

const STARTS =
  /^(?:(?:debug_)?assert\w*|expect\w*|should|verify\w*|check[A-Z_]\w*|fail|panic|raises|warns|equal|(?:deep|strict|not)\w*Equal|ok|throws|rejects)$/;
const ON_CONTEXT =
  /^(?:is|not|true|false|truthy|falsy|same|match|like|regex|snapshot|throwsAsync|(?:Error|Fatal)f?|Fail(?:Now)?)$/;
const CONSTANT = /^(?:true|false|null|nil|none|undefined|not|is|assert\w*|expect|ok|\w*equal|to\w*|be|t|self)$/i;

const startsAssertion = (tokens: ReadonlyArray<Token>, at: number, language: Language): boolean => {
  const word = wordAt(tokens, at);
  const next = tokens[at + 1];
  if (word === "" || /^(?:function|def|fn|func|void|import)$/.test(wordAt(tokens, at - 1))) return false;
  if (word === "assert" && (language === "python" || language === "jvm")) return true;
  if (word === "t" || word === "tb") return isMark(next, ".") && ON_CONTEXT.test(wordAt(tokens, at + 2));
  if (word === "assert" || word === "should" || (word === "require" && language === "go")) return isMark(next, ".(!");
  return STARTS.test(word) && isMark(next, "(!") && !(language === "rust" && isMark(tokens[at - 1], "."));
};

// In Go the comparison is in the `if` around the call that reports it.
const conditionStart = (tokens: ReadonlyArray<Token>, at: number): number => {
  if (!isMark(tokens[at - 1], "{")) return at;
  const near = Math.max(0, at - 80);
  const keyword = tokens.slice(near, at).findLastIndex(({ kind, text }) => kind === "word" && text === "if");
  return keyword < 0 ? at : near + keyword;
};

export const valuesOf = (tokens: ReadonlyArray<Token>): Array<string> =>
  tokens
    .filter(({ kind, text }) => kind === "number" || (kind === "string" && !/\s|%/.test(text)))
    .map(({ text }) => text);

/** The assertions of some code, less those that can only pass, such as `assert.ok(true)`. */
export const assertionsIn = (tokens: ReadonlyArray<Token>, language: Language): ReadonlyArray<Assertion> => {
  const found: Array<Assertion> = [];
  for (let at = 0; at < tokens.length; at += 1) {
    if (!startsAssertion(tokens, at, language)) continue;
    const start = at;
    const end = nextAtLevel(
      tokens,
      start,
      (token, index) => isMark(token, ";") || (index > start && token.indent !== undefined && !isMark(token, ".")),
    );
    const statement = tokens.slice(language === "go" ? conditionStart(tokens, start) : start, end);
    const checksSomething = statement.some(({ kind, text }) => kind === "word" && !CONSTANT.test(text));
    if (checksSomething) found.push({ essence: essence(statement), values: valuesOf(statement) });
    at = end - 1;
  }
  return found;
};

const ESCAPES =
  /\bif \(? ?(?:false|False|0) \)? ?[{:a-z]|\bcatch (?:\( [^()]* \) )?\{ \}|\bexcept\b[^:]*: pass\b|(?:\bor|\| \|) [tT]rue\b|\bshould_panic\b|\. catch \( \( \w* ?\) = > \{ \} \)|\bsuppress \(/g;

/** How many ways a test has of passing without its assertions: early returns, dead branches and swallowed errors. */
export const escapesIn = (tokens: ReadonlyArray<Token>): number => {
  const lastCall = tokens.findLastIndex((token) => isMark(token, "(") || token.text === "assert");
  const returns = tokens.filter(({ kind, text }, at) => {
    const next = tokens[at + 1];
    const bare = isMark(next, ";}") || next?.indent !== undefined || /^(?:None|undefined|Ok)$/.test(next?.text ?? "");
    return kind === "word" && text === "return" && bare && at + 3 < lastCall;
  });
  return returns.length + (outline(tokens).match(ESCAPES)?.length ?? 0);
};
