export const countBy = <A>(items: Iterable<A>, key: (item: A) => string): Map<string, number> => {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(key(item), (counts.get(key(item)) ?? 0) + 1);
  return counts;
};

/** The items of `from` that are left when each item of `taken` removes one with the same key. */
export const without = <A>(from: ReadonlyArray<A>, taken: ReadonlyArray<A>, key: (item: A) => string): Array<A> => {
  const counts = countBy(taken, key);
  return from.filter((item) => {
    const left = counts.get(key(item)) ?? 0;
    counts.set(key(item), left - 1);
    return left <= 0;
  });
};
