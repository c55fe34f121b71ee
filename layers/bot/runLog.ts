import * as fs from "node:fs";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import { UsageError } from "../../services/UsageError.ts";
import type { RunLog } from "../../src/bot/log.ts";
import { LOG_VERSION, type ProbeResult, type RunMeta } from "../../src/bot/records.ts";
import type { LongText } from "../../src/bot/spool.ts";
import { jsonLine } from "../../src/text/json.ts";
import { endsMidLine } from "../appendLog.ts";
import { fileIo, fileText, openToWrite } from "./files.ts";

const LONGEST_LINE = 16_000_000;

const boundLines = (file: string, text: LongText): LongText =>
  Stream.mapAccumEffect(
    text,
    () => 0,
    (lineLength, piece) =>
      lineLength > LONGEST_LINE
        ? Effect.fail(new UsageError({ message: `${file} is no run log: it has a line of more than 16 MB` }))
        : Effect.succeed([
            piece.includes("\n") || piece.includes("\r") ? 0 : lineLength + piece.length,
            [piece],
          ] as const),
  );

export const runLogAt = (file: string, warn: RunLog["warn"]): RunLog => ({
  name: file,
  lines: Stream.splitLines(boundLines(file, fileText("the run log", file))),
  warn,
});

export type Append = (record: ProbeResult & RunMeta) => Effect.Effect<void, UsageError>;

/** Open the log before sending anything: a reply that cannot be logged is lost. */
export const openRunLog = (file: string): Effect.Effect<Append, UsageError, Scope.Scope> =>
  Effect.map(
    openToWrite(file, "a+"),
    (descriptor) => (record) =>
      fileIo(`write ${file}`, () => {
        const line = `${jsonLine({ ...record, v: LOG_VERSION })}\n`;
        fs.writeFileSync(descriptor, endsMidLine(descriptor) ? `\n${line}` : line);
      }),
  );
