export type Region = readonly [start: number, end: number];

/** Finds the parts of a file that belong to its tests or to its test runner. */
export type RegionFinder = (text: string) => ReadonlyArray<Region>;

export const matchRegions =
  (pattern: RegExp): RegionFinder =>
  (text) =>
    Array.from(text.matchAll(pattern), ({ 0: match, index }) => [index, index + match.length]);

/** `is`, with the regions that `was` had in place of its own. It is `is` itself if they do not differ. */
export const transplant = (find: RegionFinder, was: string, is: string): string => {
  const olds = find(was).map(([start, end]) => was.slice(start, end));
  const regions = find(is);
  const inPlace = regions.length === olds.length;
  if (inPlace && regions.every(([start, end], at) => is.slice(start, end).trim() === olds[at]?.trim())) return is;
  const replaced = regions.reduceRight(
    (text, [start, end], at) => text.slice(0, start) + (inPlace ? olds[at] : "") + text.slice(end),
    is,
  );
  return inPlace ? replaced : [replaced, ...olds].join("\n");
};
