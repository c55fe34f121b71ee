import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import * as Stream from "effect/Stream";
import * as SchemaJITCompiler from "effect/schema/SchemaJITCompiler";
import { UsageError } from "../../services/UsageError.ts";
import { oneLine } from "../text/clip.ts";
import { plural } from "../text/words.ts";
import { categoryOf, RunRecord } from "./records.ts";

SchemaJITCompiler.enable(RunRecord.ast);
const isRecord = Schema.is(RunRecord);

const parseRecord = (text: string): RunRecord | undefined => {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
};

// A quote inside a JSON string is escaped, so this matches only where an object opens.
const RECORD_START = /(?=\{"(?:peer|sent|ts|probeId)":)/;

/** The whole records in a damaged line: a writer that died leaves no newline before the next record. */
const salvage = (line: string): Array<RunRecord> =>
  line.split(RECORD_START).flatMap((piece) => parseRecord(piece.trim()) ?? []);

const whatIsWrong = (line: string): string =>
  Result.match(Schema.decodeResult(Schema.fromJsonString(RunRecord))(line), {
    onSuccess: () => "",
    onFailure: (error) => oneLine(error.message, 200),
  });

const LINES_NAMED = 10;

export interface RunLog {
  readonly name: string;
  readonly lines: Stream.Stream<string, UsageError>;
  /** Hears of damaged lines, once the log has been read. */
  readonly warn: (message: string) => Effect.Effect<void>;
}

/** The records of a log, or of one category in it. To find none is an error. */
export const recordsOf = (log: RunLog, category?: string): Stream.Stream<RunRecord, UsageError> =>
  Stream.suspend(() => {
    const damaged = { count: 0, lines: [] as Array<number>, firstFault: "" };
    const otherCategories = new Set<string>();
    let lineNumber = 0;
    let found = 0;

    const read = (lines: ReadonlyArray<string>): Array<RunRecord> => {
      const records: Array<RunRecord> = [];
      const keep = (record: RunRecord): void => {
        if (category === undefined || categoryOf(record) === category) records.push(record);
        else otherCategories.add(categoryOf(record));
      };
      for (const line of lines) {
        lineNumber++;
        const text = line.trim();
        if (text === "") continue;
        const record = parseRecord(text);
        if (record) keep(record);
        else {
          damaged.firstFault ||= `Line ${lineNumber}: ${whatIsWrong(text)}`;
          if (damaged.count++ < LINES_NAMED) damaged.lines.push(lineNumber);
          salvage(text).forEach(keep);
        }
      }
      found += records.length;
      return records;
    };

    const conclude = Effect.gen(function* () {
      if (damaged.count > 0) {
        const where = `line ${damaged.lines.join(", ")}${damaged.count > LINES_NAMED ? ", …" : ""}`;
        yield* log.warn(
          `${log.name}: skipped ${plural(damaged.count, "torn or malformed line")} (${where}). ${damaged.firstFault}`,
        );
      }
      if (found > 0) return;
      const others = oneLine([...otherCategories].join(", "), 300);
      return yield* new UsageError({
        message: others
          ? `${log.name} has no records in the category "${category}"; it has: ${others}`
          : `${log.name} has no records${damaged.count > 0 ? "; a run log is UTF-8, with one JSON record on each line" : ": it is empty"}`,
      });
    });

    return log.lines.pipe(Stream.chunks, Stream.map(read), Stream.flattenIterable, Stream.onEnd(conclude));
  });
