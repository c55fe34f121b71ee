import type { EditedFile } from "../Finding.ts";
import { afterRustAttribute, RUST_TEST } from "../source/declarations.ts";
import { closing, isMark, nextAtLevel, outline, type Token, tokenize } from "../source/tokens.ts";
import type { Region, RegionFinder } from "./regions.ts";

const regionOf = (tokens: ReadonlyArray<Token>, from: number, to: number): Region => [
  tokens[from]?.start ?? 0,
  tokens[to]?.end ?? 0,
];

const rustTests: RegionFinder = (text) => {
  const tokens = tokenize(text, "rust");
  const regions: Array<Region> = [];
  for (let from = 0; from < tokens.length; from += 1) {
    let item = from;
    while (afterRustAttribute(tokens, item) > item) item = afterRustAttribute(tokens, item);
    const attributes = outline(tokens.slice(from, item));
    if (!RUST_TEST.test(attributes) && !/# \[ cfg \( (?:all \( )?test\b/.test(attributes)) continue;
    const open = nextAtLevel(tokens, item, (token) => isMark(token, "{;"));
    const close = isMark(tokens[open], "{") ? closing(tokens, open) : open;
    const to = isMark(tokens[close + 1], ";") ? close + 1 : close;
    regions.push(regionOf(tokens, from, to));
    from = to;
  }
  return regions;
};

const vitestBlocks: RegionFinder = (text) => {
  const tokens = tokenize(text, "javascript");
  return tokens.flatMap((token, at) =>
    token.text === "if" && outline(tokens.slice(at + 1, at + 9)) === "( import . meta . vitest ) {"
      ? [regionOf(tokens, at, closing(tokens, at + 8))]
      : [],
  );
};

/** Finds the tests that stand inside a source file, if this file has any. */
export const inlineTestFinder = ({ path, was = "", is = "" }: EditedFile): RegionFinder | undefined => {
  if (path.endsWith(".rs")) return /#\[[^\]]*test/.test(was + is) ? rustTests : undefined;
  return (was + is).includes("import.meta.vitest") ? vitestBlocks : undefined;
};

/** Only the tests of a source file. */
export const inlineTestsOf = (find: RegionFinder, text: string): string =>
  find(text)
    .map(([start, end]) => text.slice(start, end))
    .join("\n");
