import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { UsageError } from "../../services/UsageError.ts";
import type { Probe } from "./probe.ts";

export interface Selection {
  readonly category?: string | undefined;
  /** A regular expression for ids, or else a piece of one. */
  readonly grep?: string | undefined;
  /** Ids, with commas between them. */
  readonly only?: string | undefined;
}

const idTest = (grep: string): ((id: string) => boolean) =>
  Result.match(
    Result.try(() => new RegExp(grep, "i")),
    {
      onSuccess: (regex) => (id: string) => regex.test(id),
      onFailure: () => (id: string) => id.toLowerCase().includes(grep.toLowerCase()),
    },
  );

/** A name that the catalog does not have is an error, and so is an empty selection. */
export const selectProbes = Effect.fnUntraced(function* (
  catalog: ReadonlyArray<Probe>,
  { category, grep, only }: Selection,
): Effect.fn.Return<ReadonlyArray<Probe>, UsageError> {
  const categories = new Set(catalog.map((probe) => probe.category));
  if (category !== undefined && !categories.has(category)) {
    const message = `unknown category "${category}"; the catalog has: ${[...categories].join(", ")}`;
    return yield* new UsageError({ message });
  }
  const ids = only?.split(",").flatMap((id) => id.trim() || []);
  const unknown = ids?.find((id) => !catalog.some((probe) => probe.id === id));
  if (unknown) return yield* new UsageError({ message: `the catalog has no probe with the id "${unknown}"` });
  const matchesGrep = idTest(grep ?? "");
  const selected = catalog.filter(
    (probe) =>
      probe.category === (category ?? probe.category) && matchesGrep(probe.id) && (ids?.includes(probe.id) ?? true),
  );
  if (selected.length > 0) return selected;
  return yield* new UsageError({ message: `no probe matches ${JSON.stringify({ category, grep, only })}` });
});
