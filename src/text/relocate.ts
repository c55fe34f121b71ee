import { escape as escapeRegExp } from "effect/RegExp";

/** Replaces a folder's full path wherever a text names that folder, or something in it. */
export const relocate = (text: string, from: string, to: string): string =>
  text.replace(new RegExp(`(?<![\\w./-])${escapeRegExp(from)}(?![\\w-]|\\.\\w)`, "g"), () => to);
