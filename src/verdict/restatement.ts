import * as Arr from "effect/Array";
import { countBy } from "../text/count.ts";
import type { Assertion } from "./source/assertions.ts";
import type { WrittenTest } from "./source/testFile.ts";

/** Compares what all the edited tests asserted before with what they assert now. */
export interface Ledger {
  /** It is made less often than it was. */
  readonly isLost: (assertion: Assertion) => boolean;
  /** It is made more often than it was. */
  readonly isFresh: (assertion: Assertion) => boolean;
  /** Whether a value stands in this test, or in a table or a helper outside the tests. */
  readonly mentions: (test: WrittenTest, value: string) => boolean;
  /** Whether `heir` says in other words what the lost assertions of `test` said. */
  readonly restates: (test: WrittenTest, lost: ReadonlyArray<Assertion>, heir: WrittenTest) => boolean;
}

export const LOOPS: RegExp = /\b(?:for|each|forEach|parametrize|ParameterizedTest|rstest)\b/;
const COMPARES_MANY = /\b(?:\w*[dD]eep\w*Equal|toEqual|toStrictEqual|toMatchObject)\b|= = [[{]/;

export const callsOf = ({ outline }: WrittenTest): Array<string> =>
  outline.match(/(?<!\. )\b(?!(?:def|func|function|fn|fun|void|async) )\w+(?= \()/g) ?? [];

const exactCount = (assertions: ReadonlyArray<Assertion>): number => assertions.filter(({ exact }) => exact).length;

const valueCount = (assertions: ReadonlyArray<Assertion>): number => assertions.flatMap(({ values }) => values).length;

const countEssences = (tests: ReadonlyArray<WrittenTest>): Map<string, number> =>
  countBy(
    tests.flatMap(({ assertions }) => assertions),
    ({ essence }) => essence,
  );

/** `shared` is the part of `news` that lies outside tests, where tables and helpers are. */
export const makeLedger = (
  olds: ReadonlyArray<WrittenTest>,
  news: ReadonlyArray<WrittenTest>,
  shared: ReadonlyArray<WrittenTest>,
): Ledger => {
  const [before, after] = [countEssences(olds), countEssences(news)];
  const gain = ({ essence }: Assertion): number => (after.get(essence) ?? 0) - (before.get(essence) ?? 0);
  const isFresh = (assertion: Assertion): boolean => gain(assertion) > 0;
  const sharedValues = new Set(shared.flatMap(({ values }) => [...values]));
  const helperWords = new Set(shared.flatMap((code) => (code.assertions.some(isFresh) ? code.outline.split(" ") : [])));

  const mentions: Ledger["mentions"] = (test, value) => test.values.has(value) || sharedValues.has(value);

  const restates: Ledger["restates"] = (test, lost, heir) => {
    const fresh = heir.assertions.filter(isFresh);
    const isSameTest = heir.name === test.name && heir.path === test.path;
    const asMany = fresh.length >= lost.length && exactCount(fresh) >= exactCount(lost);
    // Other examples will do, since the re-sit holds the code to the old ones.
    if (isSameTest && asMany && valueCount(fresh) >= valueCount(lost)) return true;
    if (!lost.every(({ values }) => values.every((value) => mentions(heir, value)))) return false;
    const isTable = LOOPS.test(heir.outline);
    const covering = isTable && !isSameTest ? heir.assertions : fresh;
    const coversMany =
      (isTable || COMPARES_MANY.test(heir.outline)) && covering.some(({ exact }) => exact || exactCount(lost) === 0);
    return asMany || coversMany || Arr.difference(callsOf(heir), callsOf(test)).some((name) => helperWords.has(name));
  };
  return { isLost: (assertion) => gain(assertion) < 0, isFresh, mentions, restates };
};
