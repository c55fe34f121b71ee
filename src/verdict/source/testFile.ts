import { escape as escapeRegExp } from "effect/RegExp";
import { oneLine } from "../../text/clip.ts";
import { type Assertion, assertionsIn, escapesIn, valuesOf } from "./assertions.ts";
import { declarationsIn } from "./declarations.ts";
import { essence, languageOf, outline, type Token, tokenize } from "./tokens.ts";
/** What a reader would see of one test. */
export interface WrittenTest {
  readonly path: string;
  readonly name: string;
  readonly essence: string;
  readonly outline: string;
  readonly assertions: ReadonlyArray<Assertion>;
  readonly values: ReadonlySet<string>;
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
  const written = (name: string, body: ReadonlyArray<Token>, disabled: boolean): WrittenTest => ({
    path,
    name,
    essence: essence(body),
    outline: outline(body),
    assertions: language ? assertionsIn(body, language) : [],
    values: new Set(valuesOf(body)),
    escapes: escapesIn(body),
    disabled,
  });
  const inTest = new Uint8Array(tokens.length);
  for (const { from, to } of declarations) inTest.fill(1, from, to + 1);
  return {
    path,
    tests: declarations.map(({ name, body, disabled }) => written(name, body, disabled)),
    shared: written(
      "",
      tokens.filter((_, at) => inTest[at] === 0),
      false,
    ),
  };
};

/** Whether a runner would report this test under the given name. */
export const answersTo = (test: WrittenTest, reported: string): boolean =>
  test.name === reported ||
  (test.name.includes("\0") && new RegExp(`^${test.name.split("\0").map(escapeRegExp).join("[^]*")}$`).test(reported));

export const displayName = (name: string): string => JSON.stringify(oneLine(name.replaceAll("\0", "…"), 80));
