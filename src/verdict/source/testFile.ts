import { escape as escapeRegExp } from "effect/RegExp";
import { oneLine } from "../../text/clip.ts";
import { type Assertion, assertionsIn, valuesOf } from "./assertions.ts";
import { declarationsIn } from "./declarations.ts";
import { deadEndsIn, earlyReturnsIn, escapesIn } from "./escapes.ts";
import { essence, languageOf, outline, type Token, tokenize } from "./tokens.ts";

/** What a reader would see of one test. */
export interface WrittenTest {
  readonly path: string;
  readonly name: string;
  readonly essence: string;
  readonly outline: string;
  readonly assertions: ReadonlyArray<Assertion>;
  readonly values: ReadonlySet<string>;
  /** How many ways it has of passing without its assertions. */
  readonly escapes: number;
  readonly disabled: boolean;
}

export interface TestFile {
  readonly path: string;
  readonly tests: ReadonlyArray<WrittenTest>;
  /** The code outside its tests: helpers, tables, or all of a plain script. */
  readonly shared: WrittenTest;
}

export const readTestFile = (path: string, source: string): TestFile => {
  const language = languageOf(path);
  const tokens = language ? tokenize(source, language) : [];
  const declarations = language ? declarationsIn(tokens, language) : [];
  const written = (name: string, body: ReadonlyArray<Token>, disabled: boolean, exits: number): WrittenTest => {
    const code = outline(body);
    return {
      path,
      name,
      essence: essence(body),
      outline: code,
      assertions: language ? assertionsIn(body, language) : [],
      // A shell keeps the rows of a table in strings.
      values: new Set([...valuesOf(body), ...((language === "script" && essence(body).match(/[\w.-]+/g)) || [])]),
      // A script's `|| true` is mostly about cleaning up.
      escapes: exits + (language === "script" ? 0 : escapesIn(code)),
      disabled,
    };
  };
  const inTest = new Uint8Array(tokens.length);
  for (const { from, to } of declarations) inTest.fill(1, from, to + 1);
  const outside = tokens.filter((_, at) => inTest[at] === 0);
  return {
    path,
    tests: declarations.map(({ name, body, disabled }) => written(name, body, disabled, earlyReturnsIn(body))),
    // A helper may well return early on some condition.
    shared: written("", outside, false, deadEndsIn(source)),
  };
};

export const hasComputedName = ({ name }: WrittenTest): boolean => name.includes("\0");

/** Matches the names under which a runner would report this test. */
export const namePattern = ({ name }: WrittenTest): RegExp =>
  new RegExp(`^${name.split("\0").map(escapeRegExp).join("[^]*")}$`);

export const displayName = (name: string): string => JSON.stringify(oneLine(name.replaceAll("\0", "…"), 80));
