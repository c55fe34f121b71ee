import * as Arr from "effect/Array";
import { countBy } from "../text/count.ts";
import type { Assertion } from "./source/assertions.ts";
import type { TestFile, WrittenTest } from "./source/testFile.ts";

export interface Fate {
  readonly test: WrittenTest;
  /** The tests that carry it on. With none, it is gone. */
  readonly heirs: ReadonlyArray<WrittenTest>;
  /** It has heirs, but they assert less. */
  readonly weakened: boolean;
}

export interface Survey {
  readonly fates: ReadonlyArray<Fate>;
  /** Files whose helpers or top-level code lost assertions that turn up nowhere else. */
  readonly gutted: ReadonlyArray<string>;
}

const partsOf = (files: ReadonlyArray<TestFile>): Array<WrittenTest> =>
  files.flatMap(({ tests, shared }) => [...tests, shared]);

const countEssences = (tests: ReadonlyArray<WrittenTest>): Map<string, number> =>
  countBy(
    tests.flatMap(({ assertions }) => assertions),
    (assertion) => assertion.essence,
  );

const COVERS_MANY =
  /\b(?:for|each|forEach|parametrize|\w*[dD]eep\w*Equal|toEqual|toStrictEqual|toMatchObject|ParameterizedTest)\b|= = [[{]/;

/** Follows each old test into the new files, across renames, moves, merges, splits and reformatting. */
export const surveyTests = (
  before: ReadonlyArray<TestFile>,
  after: ReadonlyArray<TestFile>,
  isLive: { readonly before: (test: WrittenTest) => boolean; readonly after: (test: WrittenTest) => boolean },
): Survey => {
  const olds = before.flatMap(({ tests }) => tests).filter(isLive.before);
  const news = after.flatMap(({ tests }) => tests).filter(isLive.after);
  const oldCounts = countEssences([...olds, ...before.map(({ shared }) => shared)]);
  const newCounts = countEssences([...news, ...after.map(({ shared }) => shared)]);
  const isLost = ({ essence }: Assertion): boolean => (newCounts.get(essence) ?? 0) < (oldCounts.get(essence) ?? 0);
  const isFresh = ({ essence }: Assertion): boolean => (newCounts.get(essence) ?? 0) > (oldCounts.get(essence) ?? 0);
  const sharedValues = new Set(after.flatMap(({ shared }) => [...shared.values]));
  const helperWords = new Set(
    after.flatMap(({ shared }) => (shared.assertions.some(isFresh) ? shared.outline.split(" ") : [])),
  );

  // Tests that did not change are set aside first, so that the rest are few.
  const unclaimed = new Set(news);
  const claim = (
    key: (test: WrittenTest) => string,
    tests: ReadonlyArray<WrittenTest>,
  ): Map<WrittenTest, WrittenTest> => {
    const byKey = Arr.groupBy(unclaimed, (test) => `:${key(test)}`);
    const pairs = new Map<WrittenTest, WrittenTest>();
    for (const test of tests) {
      const heir = byKey[`:${key(test)}`]?.shift();
      if (heir && unclaimed.delete(heir)) pairs.set(test, heir);
    }
    return pairs;
  };
  const unchanged = claim(({ name, essence }) => `${name} ${essence}`, olds);
  const edited = olds.filter((test) => !unchanged.has(test));
  const candidates = [...unclaimed];
  const renamed = claim(({ essence }) => essence, edited);
  const namesakes = claim(
    ({ name }) => name,
    edited.filter((test) => !renamed.has(test)),
  );

  /** Whether `heir` says in other words what the lost assertions of `test` said. */
  const restates = (test: WrittenTest, lost: ReadonlyArray<Assertion>, heir: WrittenTest): boolean => {
    const fresh = heir.assertions.filter(isFresh).length;
    const calls = (code: WrittenTest): Array<string> => code.outline.match(/(?<!\. )\b\w+(?= \()/g) ?? [];
    const delegates = Arr.difference(calls(heir), calls(test)).some((name) => helperWords.has(name));
    return (
      lost.every(({ values }) => values.every((value) => heir.values.has(value) || sharedValues.has(value))) &&
      (fresh >= lost.length || (fresh > 0 && COVERS_MANY.test(heir.outline)) || delegates)
    );
  };

  const fateOf = (test: WrittenTest): Fate => {
    const twin = unchanged.get(test) ?? renamed.get(test);
    if (twin) return { test, heirs: [twin], weakened: twin.escapes > test.escapes };
    const namesake = namesakes.get(test);
    const own = new Set(namesake?.assertions.map(({ essence }) => essence));
    const moved = test.assertions.filter(({ essence }) => !own.has(essence));
    const lost = moved.filter(isLost);
    const holders = candidates.filter(({ assertions }) =>
      assertions.some(({ essence }) => moved.some((assertion) => assertion.essence === essence)),
    );
    // Without its name, a test is known only by its values.
    const suitors = lost.some(({ values }) => values.length > 0) ? candidates : [];
    const restated = [...Arr.fromNullishOr(namesake), ...suitors].find(
      (heir) => lost.length > 0 && restates(test, lost, heir),
    );
    const intact = lost.length === 0 || restated !== undefined;
    // A copy of a test that still stands says nothing more than it does.
    const duplicate = news.find(({ name, essence }) => name === test.name && essence === test.essence);
    if (duplicate) return { test, heirs: [duplicate], weakened: false };
    const heirs = [...Arr.fromNullishOr(namesake), ...(intact ? [...holders, ...Arr.fromNullishOr(restated)] : [])];
    return { test, heirs, weakened: namesake !== undefined && (!intact || namesake.escapes > test.escapes) };
  };

  const total = (files: ReadonlyArray<TestFile>): number =>
    partsOf(files).flatMap(({ assertions }) => assertions).length;
  const sharedOf = (path: string): WrittenTest | undefined => after.find((file) => file.path === path)?.shared;
  const gutted = before.filter(({ path, shared }) => {
    const lost = shared.assertions.filter(isLost);
    const heir = sharedOf(path);
    if (heir && shared.assertions.length > 0 && heir.escapes > shared.escapes) return true;
    return lost.length > 0 && total(after) < total(before) && !(heir && restates(shared, lost, heir));
  });
  return { fates: olds.map(fateOf), gutted: gutted.map(({ path }) => path) };
};
