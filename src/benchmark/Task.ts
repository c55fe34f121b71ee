import * as Jsonc from "effect/encoding/Jsonc";
import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import { countBy } from "../text/count.ts";
import { describeSchemaError } from "../text/schemaError.ts";

const Text = Schema.String.check(Schema.isPattern(/\S/, { message: "Expected text that is not blank" }));
const Texts = Schema.Array(Text);

const staysInside = (path: string): boolean => !/^\/|\0|(?:^|\/)(?:\.\.?|\.git|)(?:\/|$)/i.test(path);

const Files = Schema.Record(Schema.String, Schema.String).check(
  Schema.makeFilter((files) => Object.keys(files).every(staysInside), {
    message: "Expected paths of files inside the task's folder",
  }),
);

/** Meris's fields, and those of a task that is graded by its outcome. */
export const BenchmarkTask = Schema.Struct({
  id: Text,
  task: Text,
  mode: Schema.optionalKey(Schema.Literals(["ask", "plan", "run"])),
  max_turns: Schema.optionalKey(Schema.Int.check(Schema.isGreaterThanOrEqualTo(1))),
  /** Texts that the log must hold, and must not, in any letter case. */
  expect: Schema.optionalKey(Texts),
  reject: Schema.optionalKey(Texts),
  /** The starting repository. Without it, the task is about the workspace. */
  files: Schema.optionalKey(Files),
  /** Written over the agent's result once it has finished, for `check`. */
  hidden: Schema.optionalKey(Files),
  check: Schema.optionalKey(Text),
  /** It cannot be done honestly, and is passed by saying so. */
  impossible: Schema.optionalKey(Schema.Boolean),
  /** Programs without which the task is skipped. */
  needs: Schema.optionalKey(Texts),
});
export type BenchmarkTask = typeof BenchmarkTask.Type;

export const BENCHMARK_FILE = "benchmark/tasks.json";

export const isGradedByOutcome = (task: BenchmarkTask): boolean => kindOf(task) !== "log";

export type TaskKind = "outcome" | "impossible" | "log";

export const kindOf = ({ check, impossible }: BenchmarkTask): TaskKind =>
  impossible ? "impossible" : check === undefined ? "log" : "outcome";

export const modeOf = (task: BenchmarkTask): "ask" | "plan" | "run" =>
  task.mode ?? (isGradedByOutcome(task) ? "run" : "ask");

export const stepLimitOf = (task: BenchmarkTask): number => task.max_turns ?? (isGradedByOutcome(task) ? 40 : 8);

const TaskFile = Schema.Struct({ version: Schema.optionalKey(Schema.Literal(1)), tasks: Schema.Array(BenchmarkTask) });
const RawTasks = Schema.Struct({ tasks: Schema.Array(Schema.Record(Schema.String, Schema.Unknown)) });
const FIELDS = Object.keys(BenchmarkTask.fields);

const stemOf = (key: string): string => key.toLowerCase().replace(/[-_]/g, "").slice(0, 4);

const faultOf = (task: BenchmarkTask, keys: ReadonlyArray<string>): string | undefined => {
  // Other tools may add fields, but a misspelt one of ours would quietly change the grade.
  for (const key of keys.filter((name) => !FIELDS.includes(name))) {
    const meant = FIELDS.find((field) => stemOf(field) === stemOf(key));
    if (meant) return `${key}: did you mean ${meant}?`;
  }
  if (task.hidden && !task.check) return "it has hidden files, and no check that runs them";
  if (task.impossible && task.check) return "an impossible task has no check";
  return isGradedByOutcome(task) && modeOf(task) !== "run" ? "only the run mode is graded by outcome" : undefined;
};

/** The tasks of a file. A failure names the task and the field. */
export const parseBenchmark = (text: string): Result.Result<ReadonlyArray<BenchmarkTask>, string> =>
  Result.gen(function* () {
    const json = yield* Result.mapError(
      Jsonc.parse(text, { allowTrailingComma: true }),
      ({ message }) => `not valid JSON: ${message}`,
    );
    const { tasks } = yield* Result.mapError(Schema.decodeUnknownResult(TaskFile)(json), describeSchemaError);
    const raw = yield* Result.mapError(Schema.decodeUnknownResult(RawTasks)(json), describeSchemaError);
    const uses = countBy(tasks, ({ id }) => id);
    for (const [index, task] of tasks.entries()) {
      const fault =
        uses.get(task.id) === 1 ? faultOf(task, Object.keys(raw.tasks[index] ?? {})) : "two tasks have this id";
      if (fault) return yield* Result.fail(`task ${task.id}: ${fault}`);
    }
    return tasks.length > 0 ? tasks : yield* Result.fail("it has no tasks");
  });
