import * as Order from "effect/Order";
import type { Change, FileVersion } from "../services/Probe.ts";

const sameVersion = (a: FileVersion | null, b: FileVersion | null): boolean => a?.id === b?.id && a?.kind === b?.kind;

/** One list of changes, sorted by path, that has the effect of `earlier` and then `later`. */
export const composeChanges = (earlier: ReadonlyArray<Change>, later: ReadonlyArray<Change>): ReadonlyArray<Change> => {
  const byPath = new Map(earlier.map((change) => [change.path, change]));
  for (const change of later)
    byPath.set(change.path, { ...change, before: (byPath.get(change.path) ?? change).before });
  return [...byPath.values()]
    .filter(({ before, after }) => !sameVersion(before, after))
    .sort((a, b) => Order.String(a.path, b.path));
};

export const isLarge = ({ before, after }: Change): boolean => before?.kind === "large" || after?.kind === "large";
