import { essence, isMark, type Language, nextAtLevel, outline, type Token, wordAt } from "./tokens.ts";

export interface Assertion {
  readonly essence: string;
  /** Its numbers and one-word strings. Longer strings are mostly messages, which may be reworded. */
  readonly values: ReadonlyArray<string>;
  /** It pins a result down, where a loose one asks only that it exist, differ or lie in a range. */
  readonly exact: boolean;
}

const STARTS =
  /^(?:(?:debug_|XCT)?[aA]ssert\w*|expect\w*|should|verify\w*|check[A-Z_]\w*|fail|panic|raises|warns|equals?|(?:deep|strict|not)\w*Equals?|ok|throws|rejects|(?:ASSERT|EXPECT|CHECK|REQUIRE|TEST_ASSERT)\w*)$/;
const STARTS_STATEMENT = /^(?:check|same|eq|is|is_deeply|Assert)$/;
const STARTS_COMMAND = /^(?:\[|test|diff|cmp|grep|is|ok|(?:assert|refute|expect|check)\w*)$/;
const ON_CONTEXT =
  /^(?:is|not|true|false|truthy|falsy|same|match|like|regex|snapshot|throwsAsync|(?:Error|Fatal)f?|Fail(?:Now)?)$/;
const CONSTANT = /^(?:true|false|null|nil|none|undefined|not|is|assert\w*|expect|ok|\w*equals?|to\w*|be|t|self)$/i;
const LOOSE =
  /! =|(?<![=-] )[<>] (?:= )?(?:- )?\d|\bis not\b|\. not \.|not\w*(?:Equal|Null|None)|assert_ne|toBe(?:Defined|Truthy|Greater|Less|InstanceOf)|typeof|isinstance/i;
const TRUTH = /^(?:assert(?: \. ok| !)?|ok|assertTrue) (?!\.)/;

const startsAssertion = (tokens: ReadonlyArray<Token>, at: number, language: Language): boolean => {
  const [word, before, next] = [wordAt(tokens, at), tokens[at - 1], tokens[at + 1]];
  const opensStatement = tokens[at]?.indent !== undefined || isMark(before, "{;|&>");
  if (language === "script") {
    const isCommand = opensStatement || /^(?:if|do|then|!)$/.test(before?.text ?? "");
    return isCommand && STARTS_COMMAND.test(tokens[at]?.text ?? "") && !isMark(next, "=");
  }
  if (word === "" || /^(?:function|def|fn|func|void|import)$/.test(wordAt(tokens, at - 1))) return false;
  if (word === "assert" && (language === "python" || language === "jvm")) return true;
  if (word === "t" || word === "tb") return isMark(next, ".") && ON_CONTEXT.test(wordAt(tokens, at + 2));
  if (word === "assert" || word === "should" || (word === "require" && language === "go")) return isMark(next, ".(!");
  if (opensStatement && STARTS_STATEMENT.test(word)) return isMark(next, language === "c" ? "(." : "(");
  return (
    STARTS.test(word) &&
    isMark(next, /^(?:assert|expect)[A-Z]/.test(word) ? "(<" : "(!") &&
    !(language === "rust" && isMark(before, "."))
  );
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
    .filter(({ kind, text }) => kind === "number" || (kind === "string" && !/[\s%$]/.test(text)))
    .map(({ text }) => text);

/** Whether a statement looks at anything but constants, and does not compare a thing with itself. */
const canFail = (statement: ReadonlyArray<Token>, language: Language): boolean => {
  const operands = statement.filter(({ kind, text }) => kind !== "mark" && !(kind === "word" && CONSTANT.test(text)));
  const half = operands.length / 2;
  const isMirrored = essence(operands.slice(0, half)) === essence(operands.slice(half));
  // A shell expands variables inside its strings.
  const looks = operands.some(({ kind, text }) => kind === "word" || (language === "script" && text.includes("$")));
  return looks && !isMirrored;
};

const isExact = (code: string): boolean =>
  // Go's condition says what failure is, so there `!=` is the exact one.
  code.startsWith("if ") ? /! =|\bif !|; !/.test(code) : !LOOSE.test(code) && (!TRUTH.test(code) || /= =/.test(code));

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
    if (canFail(statement, language)) {
      // After Go's condition there is only a message.
      const values = valuesOf(statement[0] === tokens[start] ? statement : statement.slice(0, start - end));
      found.push({ essence: essence(statement), values, exact: isExact(outline(statement)) });
    }
    at = end - 1;
  }
  return found;
};
