import type { EditedFile } from "../Finding.ts";
import { lookupBy } from "../lookup.ts";
import { afterRustAttribute, RUST_TEST } from "../source/declarations.ts";
import { readTestFile } from "../source/testFile.ts";
import { closing, isMark, nextAtLevel, outline, type Token, tokenize } from "../source/tokens.ts";
import { type Region, type RegionFinder, transplant } from "./regions.ts";

const RUST_ITEM = /\b(?:mod|fn|use|impl|const|static|struct|enum|trait|type|crate|macro_rules !) [^(={;]*/;

const regionOf = (tokens: ReadonlyArray<Token>, from: number, to: number, key: string): Region => [
  tokens[from]?.start ?? 0,
  tokens[to]?.end ?? 0,
  key,
];

const rustTests: RegionFinder = (text) => {
  const tokens = tokenize(text, "rust");
  const regions: Array<Region> = [];
  for (let from = 0; from < tokens.length; from += 1) {
    let item = from;
    while (afterRustAttribute(tokens, item) > item) item = afterRustAttribute(tokens, item);
    const attributes = outline(tokens.slice(from, item));
    if (!RUST_TEST.test(attributes) && !/# \[ cfg \( (?:all \( )?test\b/.test(attributes)) continue;
    // A field or a statement that is there only for tests is part of the item around it.
    const [key] = RUST_ITEM.exec(outline(tokens.slice(item, item + 8)).replace(/^pub (?:\(.*?\) )?/, "")) ?? [];
    if (key === undefined) continue;
    const open = nextAtLevel(tokens, item, (token) => isMark(token, "{;"));
    const close = isMark(tokens[open], "{") ? closing(tokens, open) : open;
    const to = isMark(tokens[close + 1], ";") ? close + 1 : close;
    regions.push(regionOf(tokens, from, to, key));
    from = to;
  }
  return regions;
};

const vitestBlocks: RegionFinder = (text) => {
  const tokens = tokenize(text, "javascript");
  return tokens.flatMap((token, at) =>
    token.text === "if" && outline(tokens.slice(at + 1, at + 9)) === "( import . meta . vitest ) {"
      ? [regionOf(tokens, at, closing(tokens, at + 8), "vitest")]
      : [],
  );
};

/** A source file with tests inside it. */
export interface InlineTests {
  readonly file: EditedFile;
  /** The same file, with the texts of its tests alone. */
  readonly tests: EditedFile;
  readonly find: RegionFinder;
}

export const inlineTestsOf = (file: EditedFile): InlineTests | undefined => {
  const { path, was = "", is } = file;
  const [sign, find] = path.endsWith(".rs") ? [/#\[[^\]]*test/, rustTests] : [/import\.meta\.vitest/, vitestBlocks];
  if (!sign.test(was + is)) return undefined;
  const only = (text: string): string =>
    find(text)
      .map(([start, end]) => text.slice(start, end))
      .join("\n");
  return { file, find, tests: { ...file, was: only(was), is: is && only(is) } };
};

/** The files with their old tests in place of their own. Tests that have all moved to one file go back there. */
export const restoreInlineTests = (sources: ReadonlyArray<InlineTests>): ReadonlyMap<string, string> => {
  const namesIn = (path: string, text = ""): Array<string> => readTestFile(path, text).tests.map(({ name }) => name);
  const newHomes = lookupBy(
    sources.filter(({ tests }) => !tests.was),
    ({ tests }) => namesIn(tests.path, tests.is),
  );
  const olds = new Map(sources.map((source) => [source, source.file.was ?? ""]));
  for (const source of sources.filter(({ tests }) => tests.was && !tests.is)) {
    const [first = [], ...rest] = namesIn(source.file.path, source.tests.was).map(newHomes);
    const home = first.find((candidate) => rest.every((homes) => homes.includes(candidate)));
    if (home) olds.set(home, source.file.was ?? "").set(source, "");
  }
  return new Map(
    [...olds].flatMap(([{ file, find }, was]) =>
      file.is === undefined ? [] : [[file.path, transplant(find, was, file.is)] as const],
    ),
  );
};
