import { lookupBy } from "../lookup.ts";

/** `key` tells which region of another version of the file is the same one. */
export type Region = readonly [start: number, end: number, key: string];

/** Finds the parts of a file that belong to its tests or to its test runner, in order. */
export type RegionFinder = (text: string) => ReadonlyArray<Region>;

/** The matches of a pattern. Each is known by its first line, up to the end of a tag. */
export const matchRegions =
  (pattern: RegExp): RegionFinder =>
  (text) =>
    Array.from(text.matchAll(pattern), ({ 0: match, index }) => [
      index,
      index + match.length,
      match.split(/[\n>]/, 1).join().trim(),
    ]);

const normalised = (text: string): string => text.replaceAll("\r", "").trim();

/**
 * `is`, with the regions that `was` had in place of its own. It is `is` itself if they do not differ.
 * New regions are dropped and lost ones go at the end, unless `sharedOnly` leaves both as they are.
 */
export const transplant = (find: RegionFinder, was: string, is: string, sharedOnly = false): string => {
  const unplaced = new Set(find(was));
  const olds = lookupBy(unplaced, ([, , key]) => [key]);
  let [text, at] = ["", 0];
  for (const [start, end, key] of find(is)) {
    const [old, own] = [olds(key).shift(), is.slice(start, end)];
    const restored = old ? was.slice(old[0], old[1]) : sharedOnly ? own : "";
    if (old) unplaced.delete(old);
    text += is.slice(at, start) + (normalised(restored) === normalised(own) ? own : restored);
    at = end;
  }
  const lost = sharedOnly ? [] : [...unplaced].map(([start, end]) => was.slice(start, end));
  return [text + is.slice(at), ...lost].join("\n");
};
