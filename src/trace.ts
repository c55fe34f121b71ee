import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Schema from "effect/Schema";
import { TraceEntry, type TraceRecord } from "../services/Trace.ts";
import { splitLines } from "./text/bytes.ts";

const decodeJson = Schema.decodeUnknownOption(Schema.fromJsonString(Schema.Unknown));
const isStamped = Schema.is(Schema.Struct({ ts: Schema.Number }));
const isEntry = Schema.is(TraceEntry);

/** The valid records of a trace. A torn or foreign line is passed over. */
export const parseTrace = (text: string): ReadonlyArray<TraceRecord> =>
  splitLines(text)
    .flatMap((line) => Option.toArray(decodeJson(line.trim())))
    .filter((value): value is TraceRecord => isStamped(value) && isEntry(value));

export const stamp = (entry: TraceEntry): Effect.Effect<TraceRecord> =>
  Effect.map(Clock.currentTimeMillis, (ts) => ({ ts, ...entry }));
