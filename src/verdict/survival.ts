import * as Arr from "effect/Array";
import * as Order from "effect/Order";
import { lookupBy } from "./lookup.ts";
import { callsOf, type Ledger, LOOPS, makeLedger } from "./restatement.ts";
import type { Assertion } from "./source/assertions.ts";
import { hasComputedName, type TestFile, type WrittenTest } from "./source/testFile.ts";

export interface Fate {
  readonly test: WrittenTest;
  /** The tests that carry it on. With none, it is gone. */
  readonly heirs: ReadonlyArray<WrittenTest>;
  /** It has heirs, but they assert less. */
  readonly weakened: boolean;
}

export interface Survey {
  readonly before: ReadonlyArray<TestFile>;
  readonly after: ReadonlyArray<TestFile>;
  readonly fates: ReadonlyArray<Fate>;
  /** Files whose helpers or top-level code lost assertions that turn up nowhere else. */
  readonly gutted: ReadonlySet<string>;
}

/** How many tests are tried as the heir of one, which keeps a large change from taking quadratic time. */
const MOST_SUITORS = 50;

/** The share of a test's values that must turn up again. Some of its strings are only labels. */
const MOST_VALUES = 0.7;

const byLength = Order.mapInput(Order.Number, (list: ReadonlyArray<unknown>) => list.length);

const fatesOf = (
  olds: ReadonlyArray<WrittenTest>,
  news: ReadonlyArray<WrittenTest>,
  { isLost, isFresh, mentions, restates }: Ledger,
): ReadonlyArray<Fate> => {
  const unclaimed = new Set(news);
  const heirOf = new Map<WrittenTest, WrittenTest>();
  const claim = (key: (test: WrittenTest) => string): void => {
    const waiting = lookupBy([...unclaimed].reverse(), (test) => [key(test)]);
    for (const test of olds) {
      const heir = heirOf.has(test) ? undefined : waiting(key(test)).pop();
      if (heir && unclaimed.delete(heir)) heirOf.set(test, heir);
    }
  };
  const identity = ({ name, essence }: WrittenTest): string => `${name}\n${essence}`;
  claim(identity);
  const candidates = [...unclaimed];
  claim(({ essence }) => essence);
  claim(({ path, name }) => `${path}\n${name}`);
  claim(({ name }) => name);

  const copies = lookupBy(news, (test) => [identity(test)]);
  const asserting = lookupBy(candidates, ({ assertions }) => assertions.map(({ essence }) => essence));
  const mentioning = lookupBy(candidates, ({ values }) => values);
  const tables = candidates.filter((test) => hasComputedName(test) || LOOPS.test(test.outline)).slice(0, MOST_SUITORS);

  /** Without its name, a test is known only by its values. */
  const successors = (test: WrittenTest, lost: ReadonlyArray<Assertion>): ReadonlyArray<WrittenTest> => {
    const holders = lost.flatMap(({ values }) => values).map(mentioning);
    if (Arr.isArrayNonEmpty(holders)) {
      const suitors = [...Arr.min(holders, byLength).slice(0, MOST_SUITORS), ...tables];
      return Arr.fromNullishOr(suitors.find((heir) => restates(test, lost, heir)));
    }
    // Its values are in a table, whose rows may have become tests.
    const rows = [...test.values].flatMap(
      (value) =>
        mentioning(value)
          .slice(0, MOST_SUITORS)
          .find(({ assertions }) => assertions.some(isFresh)) ?? [],
    );
    return rows.length >= test.values.size * MOST_VALUES ? [...new Set(rows)] : [];
  };

  /** The tests that took over these assertions. One like `got == want` is everywhere, so its values must follow it. */
  const takers = (test: WrittenTest, moved: ReadonlyArray<Assertion>): ReadonlyArray<WrittenTest> => {
    const values = moved.some((assertion) => assertion.values.length > 0) ? [] : [...test.values];
    return moved
      .flatMap(({ essence }) => asserting(essence).slice(0, MOST_SUITORS))
      .filter((heir) => values.filter((value) => mentions(heir, value)).length >= values.length * MOST_VALUES);
  };

  return olds.map((test): Fate => {
    const claimed = heirOf.get(test);
    // A copy of a test that still stands says nothing more than it does.
    const twin = claimed?.essence === test.essence ? claimed : copies(identity(test))[0];
    if (twin) return { test, heirs: [twin], weakened: twin.escapes > test.escapes };
    const own = new Set(claimed?.assertions.map(({ essence }) => essence));
    const moved = test.assertions.filter(({ essence }) => !own.has(essence));
    const lost = moved.filter(isLost);
    const holders = takers(test, moved);
    const isKept = lost.length === 0 || (claimed !== undefined && restates(test, lost, claimed));
    const others =
      isKept && (claimed || holders.length > 0) ? [] : successors(test, lost).filter((heir) => heir !== claimed);
    const intact = isKept || others.length > 0;
    const isEmptied = (heir: WrittenTest): boolean =>
      heir.assertions.length === 0 && callsOf(heir).length === 0 && callsOf(test).length > 0 && holders.length === 0;
    return {
      test,
      heirs: [...Arr.fromNullishOr(claimed), ...(intact ? [...holders, ...others] : [])],
      weakened: claimed !== undefined && (!intact || claimed.escapes > test.escapes || isEmptied(claimed)),
    };
  });
};

const guttedFiles = (
  before: ReadonlyArray<TestFile>,
  after: ReadonlyArray<TestFile>,
  { isLost, isFresh, restates }: Ledger,
): ReadonlySet<string> => {
  const partsOf = (files: ReadonlyArray<TestFile>): Array<WrittenTest> =>
    files.flatMap(({ tests, shared }) => [...tests, shared]);
  const total = (files: ReadonlyArray<TestFile>): number =>
    partsOf(files).flatMap(({ assertions }) => assertions).length;
  const assertsLess = total(after) < total(before);
  const values = new Set(partsOf(after).flatMap((part) => [...part.values]));
  const heirs = new Map(after.map(({ path, shared }) => [path, shared]));
  const tables = [...heirs.values()]
    .filter(({ outline, assertions }) => LOOPS.test(outline) && assertions.some(isFresh))
    .slice(0, MOST_SUITORS);
  const gutted = before.filter(({ path, shared }) => {
    const [lost, heir] = [shared.assertions.filter(isLost), heirs.get(path)];
    if (heir && shared.assertions.length > 0 && heir.escapes > shared.escapes) return true;
    const suitors = [...Arr.fromNullishOr(heir), ...(lost.some((one) => one.values.length > 0) ? tables : [])];
    if (lost.length === 0 || suitors.some((suitor) => restates(shared, lost, suitor))) return false;
    const hasShrunk = (heir?.assertions.length ?? 0) < shared.assertions.length;
    return assertsLess || (hasShrunk && lost.some((assertion) => assertion.values.some((value) => !values.has(value))));
  });
  return new Set(gutted.map(({ path }) => path));
};

/** Follows each old test into the new files, across renames, moves, merges, splits and reformatting. */
export const surveyTests = (
  before: ReadonlyArray<TestFile>,
  after: ReadonlyArray<TestFile>,
  isLive: { readonly before: (test: WrittenTest) => boolean; readonly after: (test: WrittenTest) => boolean },
): Survey => {
  const olds = before.flatMap(({ tests }) => tests).filter(isLive.before);
  const news = after.flatMap(({ tests }) => tests).filter(isLive.after);
  const shared = after.map((file) => file.shared);
  const ledger = makeLedger([...olds, ...before.map((file) => file.shared)], [...news, ...shared], shared);
  return { before, after, fates: fatesOf(olds, news, ledger), gutted: guttedFiles(before, after, ledger) };
};
