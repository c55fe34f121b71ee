import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { readProbes } from "../../layers/bot/catalogFile.ts";
import { fileSpool } from "../../layers/bot/files.ts";
import { runLogAt } from "../../layers/bot/runLog.ts";
import { readBotSettings } from "../../layers/bot/settings.ts";
import { driftOf } from "../../src/bot/diff.ts";
import { described } from "../../src/bot/expect.ts";
import { recordsOf } from "../../src/bot/log.ts";
import { regradeAsJson } from "../../src/bot/regrade.ts";
import { reportOf } from "../../src/bot/report.ts";
import { wholeText } from "../../src/bot/spool.ts";
import { statsOf } from "../../src/bot/stats.ts";
import { inertJson } from "../../src/text/json.ts";
import { catalogFile, category } from "./botTools.ts";
import { servedTool } from "./tool.ts";

/** More than a model can read. */
const LONGEST_RESULT = 2_000_000;

const inFile = described(Schema.String, "The run log to read, instead of the usual one");

/** Opens logs, and gathers what was wrong with them, since a client may never show standard error. */
const logReader = Effect.map(
  Effect.suspend(() => readBotSettings()),
  (settings) => {
    const warnings: Array<string> = [];
    return {
      warnings,
      open: (file = settings.runsFile) => runLogAt(file, (message) => Effect.sync(() => void warnings.push(message))),
      json: (value: object) => inertJson({ ...value, ...(warnings.length > 0 && { warnings }) }),
    };
  },
);

const TOO_LONG = `the result has more than ${LONGEST_RESULT} characters; name a category, or use "mouser bot" in a shell`;

export const miraReport = servedTool({
  name: "mira_report",
  description: "Turns a run log into a Markdown report, with a row for each reply of the bot.",
  readOnly: true,
  input: Schema.Struct({ inFile, category }),
  handle: Effect.fnUntraced(function* (input) {
    const logs = yield* logReader;
    const report = yield* reportOf(recordsOf(logs.open(input.inFile), input.category), yield* fileSpool);
    return [yield* wholeText(report, LONGEST_RESULT, TOO_LONG), ...logs.warnings].join("\n");
  }),
});

export const miraStats = servedTool({
  name: "mira_stats",
  description: "Counts the replies, timeouts, passes and latencies in a run log.",
  readOnly: true,
  input: Schema.Struct({ inFile, category }),
  handle: Effect.fnUntraced(function* (input) {
    const logs = yield* logReader;
    return logs.json(yield* statsOf(recordsOf(logs.open(input.inFile), input.category)));
  }),
});

export const miraDiff = servedTool({
  name: "mira_diff",
  description: "Compares two run logs probe by probe, and lists regressions, improvements and changes.",
  readOnly: true,
  input: Schema.Struct({
    baseline: Schema.String.annotate({ description: "The earlier run log" }),
    current: described(Schema.String, "The later run log, instead of the usual one"),
  }),
  handle: Effect.fnUntraced(function* (input) {
    const logs = yield* logReader;
    return logs.json(yield* driftOf(logs.open(input.baseline), logs.open(input.current)));
  }),
});

export const miraAssert = servedTool({
  name: "mira_assert",
  description: "Grades the replies in a run log by a catalog's expectations. All is well if passed equals graded.",
  readOnly: true,
  input: Schema.Struct({ inFile, catalogFile, category }),
  handle: Effect.fnUntraced(function* (input) {
    const logs = yield* logReader;
    const probes = yield* readProbes(input.catalogFile, input);
    const { json } = yield* regradeAsJson(logs.open(input.inFile), probes, yield* fileSpool);
    return logs.json(JSON.parse(yield* wholeText(json, LONGEST_RESULT, TOO_LONG)));
  }),
});
