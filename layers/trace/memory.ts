import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Trace, type TraceRecord } from "../../services/Trace.ts";
import { stamp } from "../../src/trace.ts";

/** Pushes each record onto the given array. */
export const layerMemoryTrace = (records: Array<TraceRecord> = []): Layer.Layer<Trace> =>
  Layer.succeed(Trace, {
    file: undefined,
    write: (entry) => Effect.map(stamp(entry), (record) => void records.push(record)),
  });
