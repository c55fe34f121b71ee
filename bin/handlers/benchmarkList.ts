import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { UsageError } from "../../services/UsageError.ts";
import type { WorkspaceError } from "../../services/Workspace.ts";
import { BUNDLED_TASKS } from "../../src/benchmark/bundled/all.ts";
import { BENCHMARK_FILE, type BenchmarkTask, kindOf, modeOf, parseBenchmark } from "../../src/benchmark/Task.ts";
import { harnessPaths } from "../../src/meris.ts";
import { oneLine } from "../../src/text/clip.ts";
import { jsonLine } from "../../src/text/json.ts";
import { joinPath } from "../../src/text/paths.ts";
import { someOf } from "../../src/text/words.ts";
import type { BenchmarkListFlags } from "../commands/batch.ts";
import { printOut } from "../output.ts";
import { table } from "../views/table.ts";
import { openProject, type Project } from "../wiring/project.ts";
import { readNamedFile } from "../wiring/textFile.ts";

/** The tasks of `--file`, or else the project's own, or else the bundled ones. */
export const chooseTasks = Effect.fnUntraced(function* (
  { workspace }: Project,
  { file, filter = "" }: BenchmarkListFlags,
): Effect.fn.Return<ReadonlyArray<BenchmarkTask>, UsageError | WorkspaceError> {
  const own = harnessPaths(BENCHMARK_FILE).map((path) => joinPath(workspace.root, path));
  const source = file ?? own[(yield* workspace.stat(own)).findIndex(Boolean)];
  const all =
    source === undefined
      ? BUNDLED_TASKS
      : yield* Effect.mapError(
          Effect.fromResult(parseBenchmark(yield* readNamedFile(source))),
          (problem) => new UsageError({ message: `${source}: ${problem}` }),
        );
  const chosen = all.filter(({ id }) => id.startsWith(filter));
  if (chosen.length > 0) return chosen;
  const ids = all.map(({ id }) => id);
  return yield* new UsageError({ message: `no task's id starts with ${filter}. There are: ${someOf(ids, 20)}` });
});

export const listBenchmark = Effect.fnUntraced(function* (
  flags: BenchmarkListFlags,
): Effect.fn.Return<void, UsageError | WorkspaceError, Scope.Scope> {
  const tasks = (yield* chooseTasks(yield* openProject(flags), flags)).map((task) => ({
    id: task.id,
    mode: modeOf(task),
    kind: kindOf(task),
    task: task.task,
  }));
  const rows = tasks.map(({ id, mode, kind, task }) => [oneLine(id, 60), mode, kind, oneLine(task, 44)]);
  yield* printOut(
    flags.format === "json" ? jsonLine({ version: 1, tasks }) : table([["Id", "Mode", "Kind", "Task"], ...rows]),
  );
}, Effect.scoped);
