/** Groups items once, so that each look-up after that is quick. An item may be filed under many keys. */
export const lookupBy = <A>(items: Iterable<A>, keysOf: (item: A) => Iterable<string>): ((key: string) => Array<A>) => {
  const groups = new Map<string, Array<A>>();
  for (const item of items) {
    for (const key of new Set(keysOf(item))) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)?.push(item);
    }
  }
  return (key) => groups.get(key) ?? [];
};
