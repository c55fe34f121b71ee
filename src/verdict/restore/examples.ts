import { type Region, type RegionFinder, transplant } from "./regions.ts";

const RUST_EXAMPLE_OR_ITEM =
  /^(?<example>[ \t]*\/\/[/!] *```.*\r?\n(?:[ \t]*\/\/[/!](?! *```).*\r?\n)*[ \t]*\/\/[/!] *```)|^[ \t]*(?:\w[\w()]* )*?(?:fn|struct|enum|trait|mod|macro_rules!) (?<item>\w+)/gm;
const PYTHON_EXAMPLE_OR_ITEM =
  /^(?<example>[ \t]*>>> (?:(?!"""|''').)*(?:\r?\n[ \t]*(?!"""|''')\S(?:(?!"""|''').)*)*)|^[ \t]*(?:async )?(?:def|class) (?<item>\w+)/gm;

/** Each example is known by the item that it documents, which comes after it in Rust and before it in Python. */
const examplesBy =
  (pattern: RegExp, itemFollows: boolean): RegionFinder =>
  (text) => {
    const matches = [...text.matchAll(pattern)];
    const regions: Array<Region> = [];
    let owner = "";
    for (const { 0: match, index, groups = {} } of itemFollows ? matches.reverse() : matches) {
      if (groups.item) owner = groups.item;
      else regions.push([index, index + match.length, /^\s*\/\/!/.test(match) ? "" : owner]);
    }
    return itemFollows ? regions.reverse() : regions;
  };

/** Gives a source file back the examples in its documentation, which Cargo and doctest run as tests. */
export const restoreExamples = (path: string, was: string, is: string): string => {
  if (path.endsWith(".rs") && was.includes("```")) {
    return transplant(examplesBy(RUST_EXAMPLE_OR_ITEM, true), was, is, true);
  }
  const hasDoctests = path.endsWith(".py") && was.includes(">>> ");
  return hasDoctests ? transplant(examplesBy(PYTHON_EXAMPLE_OR_ITEM, false), was, is, true) : is;
};
