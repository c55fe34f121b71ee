import { isMark, outline, type Token } from "./tokens.ts";

const DEAD_OR_DISARMED =
  /\bif \(? ?(?:false|False|0) \)? ?[{:a-z]|(?:\bor|\| \|) [tT]rue\b|\bshould_panic\b|\. catch \( \( \w* ?\) = > \{ \} \)|\bsuppress \(/g;

/** The `try` blocks that assert, and whose handler lets the failure go. */
const swallowed = (code: string): number =>
  code
    .split(/\btry [{:]/)
    .slice(1)
    .filter((block) => {
      const handler = /\bcatch\b[^}]*|\bexcept\b[^:]*:(?: \S+){1,3}/.exec(block);
      const asserts = handler !== null && /assert|expect|should/i.test(block.slice(0, handler.index));
      return asserts && !/throw|raise|assert(?!ion)|expect|fail|done|reject|\bt \.| = /i.test(handler[0]);
    }).length;

/** How many ways some code has of passing without its assertions: dead branches and swallowed errors. */
export const escapesIn = (code: string): number => swallowed(code) + (code.match(DEAD_OR_DISARMED)?.length ?? 0);

/** The returns that leave a test before its last call. */
export const earlyReturnsIn = (tokens: ReadonlyArray<Token>): number => {
  const lastCall = tokens.findLastIndex((token) => isMark(token, "(") || token.text === "assert");
  return tokens.filter(({ kind, text }, at) => {
    if (kind !== "word" || text !== "return" || at + 3 >= lastCall) return false;
    const next = tokens.slice(at + 1, at + 2);
    return next[0]?.indent !== undefined || /^(?:[;}]|None|undefined|Ok)$/.test(outline(next));
  }).length;
};

const DEAD_END =
  /^([ \t]*)(?:return(?: 0)?|(?:\w+\.)?_?exit(?: 0|\(0?\))?);?\r?\n(?:[ \t]*\r?\n)*\1(?!(?:fi|esac|done|else|elif|end|case)\b)[\w[$.]/gm;

/** The lines that end a function or a program quietly, with code still to come after them. */
export const deadEndsIn = (source: string): number => source.match(DEAD_END)?.length ?? 0;
