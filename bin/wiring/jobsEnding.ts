import * as Effect from "effect/Effect";
import type { JobEnd } from "../../src/parallel/job.ts";
import { Ended } from "../exit.ts";

/** An error, else a block, else whatever fell short. */
export const gravestEnd = <E>(ends: ReadonlyArray<JobEnd<E>>): JobEnd<E> | undefined =>
  ends.find(({ outcome }) => outcome === "error") ??
  ends.find(({ outcome }) => outcome === "blocked") ??
  ends.find(({ outcome }) => outcome !== "satisfied");

/** Ends a command as its gravest job ended. */
export const endOfJobs = <E>(ends: ReadonlyArray<JobEnd<E>>): Effect.Effect<void, E | Ended> => {
  const gravest = gravestEnd(ends);
  if (gravest === undefined) return Effect.void;
  return Effect.fail(gravest.outcome === "error" ? gravest.error : new Ended({ ending: gravest.outcome }));
};
