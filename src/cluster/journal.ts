import * as Data from "effect/Data";
import * as Effect from "effect/Effect";
import * as Schedule from "effect/Schedule";
import { Clones } from "../../services/Clones.ts";
import type { ClusterError } from "../../services/Job.ts";
import { type Begun, JobStore, type TraceBatch } from "../../services/JobStore.ts";
import type { TraceEntry, TraceRecord, TraceService } from "../../services/Trace.ts";
import { stamp } from "../trace.ts";
import type { Checkpoint } from "./checkpoint.ts";

/** The run was cancelled, or another worker has it now. */
export class Overtaken extends Data.TaggedError("Overtaken") {}

/** Waits for a database that has gone away. */
export const patiently = <A, R>(call: Effect.Effect<A, ClusterError, R>): Effect.Effect<A, ClusterError, R> =>
  call.pipe(
    Effect.tapError(({ message }) => Effect.logWarning(message)),
    Effect.retry({ while: ({ reason }) => reason === "Database", schedule: Schedule.spaced("1 second") }),
  );

/** What one attempt writes. Records are stored with their step, so a round that is taken again leaves none. */
export interface Journal {
  readonly trace: TraceService;
  /** Ends the trace with an error from outside the loop, unless the loop has ended it. */
  readonly fail: (error: string) => Effect.Effect<void>;
  /** It never returns if the store refuses the step: `overtaken` then ends the attempt. */
  readonly save: (checkpoint: Checkpoint, pack?: Uint8Array) => Effect.Effect<void>;
  readonly overtaken: Effect.Effect<never, Overtaken>;
  readonly closeTrace: Effect.Effect<void>;
}

export const openJournal = Effect.fnUntraced(function* ({
  attempt,
  checkpoint: earlier,
}: Begun): Effect.fn.Return<Journal, never, JobStore | Clones> {
  const store = yield* JobStore;
  const { redact } = yield* Clones;
  const records: Array<TraceRecord> = [];
  let saved = 0;
  const masked = (value: unknown): string =>
    JSON.stringify(value, (_, part: unknown) => (typeof part === "string" ? redact(part) : part));
  const unsaved = (): TraceBatch => ({ from: saved, records: JSON.parse(masked(records.slice(saved))) });
  const stored = <A>(call: Effect.Effect<A, ClusterError>): Effect.Effect<A> => Effect.orDie(patiently(call));
  const write = (entry: TraceEntry): Effect.Effect<void> =>
    entry.type === "mouse.start" && earlier !== null
      ? Effect.void
      : Effect.map(stamp(entry), (record) => void records.push(record));
  const hasEnded = (): boolean => records.some(({ type }) => type === "mouse.done" || type === "mouse.error");

  return {
    trace: { file: undefined, write },
    fail: (error) =>
      Effect.suspend(() => (hasEnded() ? Effect.void : write({ type: "mouse.error", error, steps: 0, elapsedMs: 0 }))),
    save: Effect.fnUntraced(function* (checkpoint, pack) {
      const step = { checkpoint: masked(checkpoint), pack, final: checkpoint._tag === "Concluded", trace: unsaved() };
      if (!(yield* stored(store.save(attempt, step)))) return yield* Effect.never;
      saved = step.trace.from + step.trace.records.length;
    }),
    overtaken: stored(store.isCurrent(attempt)).pipe(
      Effect.repeat({ while: (current) => current, schedule: Schedule.spaced("1 second") }),
      Effect.andThen(Effect.fail(new Overtaken())),
    ),
    closeTrace: Effect.suspend(() => stored(store.closeTrace(attempt, unsaved()))),
  };
});
