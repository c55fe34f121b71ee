import { resolve } from "node:path";
import * as RunnerStorage from "effect/cluster/RunnerStorage";
import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Stream from "effect/Stream";
import * as Struct from "effect/Struct";
import { layerClient } from "../../layers/cluster/postgres.ts";
import type { ClusterError, JobResult } from "../../services/Job.ts";
import type { JobStore } from "../../services/JobStore.ts";
import { UsageError } from "../../services/UsageError.ts";
import { isLocalPath } from "../../src/cluster/address.ts";
import { awaitRuns, type JobRequest, requestProblem, submitRuns } from "../../src/cluster/runs.ts";
import { jsonLine } from "../../src/text/json.ts";
import { plural, someOf } from "../../src/text/words.ts";
import type { SubmitFlags } from "../commands/cluster.ts";
import { type CommandError, Ended } from "../exit.ts";
import { printErr, printOut } from "../output.ts";
import { budgetFrom, taskFrom, variable } from "../wiring/settings.ts";
import { type Connection, withDatabase } from "./connect.ts";
import { endingLine, jobJson } from "./views.ts";

const refuse = (message: string): UsageError => new UsageError({ message });

const requestsFrom = Effect.fnUntraced(function* (
  flags: SubmitFlags,
  redact: Connection["redact"],
): Effect.fn.Return<ReadonlyArray<JobRequest>, UsageError> {
  const { instructionFile } = flags;
  const tasks = [...flags.tasks, ...(instructionFile ? [yield* taskFrom({ instructionFile })] : [])];
  const repo = flags.repo?.trim();
  if (repo === undefined) return yield* refuse("no repository was named. Pass --repo GIT_URL.");
  if (tasks.length === 0)
    return yield* refuse('no task was given. Try: mouser submit --repo GIT_URL "Fix the failing test"');
  if (tasks.length > 1 && flags.branch) return yield* refuse("--branch names one branch, so it goes with one task");
  const common = {
    ...Struct.pick(flags, [
      "ref",
      "branch",
      "setup",
      "hiddenChecks",
      "allowFailing",
      "allowTestEdits",
      "requireChecks",
    ]),
    repo,
    model: flags.model ?? variable("MOUSE_MODEL"),
    budget: yield* budgetFrom(flags),
  };
  if (redact(JSON.stringify(common)) !== JSON.stringify(common))
    return yield* refuse("an option holds a key, which would be stored in the database. Workers use their own keys.");
  const problem = tasks.map((task) => requestProblem({ ...common, task })).find(Boolean);
  if (problem) return yield* refuse(problem);
  return tasks.map((task) => ({
    ...common,
    repo: isLocalPath(repo) ? resolve(repo) : repo,
    task: redact(task.trim()),
  }));
});

const WORST_FIRST: ReadonlyArray<JobResult["outcome"]> = ["error", "blocked", "aborted"];

const worstOf = (outcomes: ReadonlyArray<JobResult["outcome"]>): JobResult["outcome"] =>
  WORST_FIRST.find((outcome) => outcomes.includes(outcome)) ??
  outcomes.find((outcome) => outcome !== "satisfied") ??
  "satisfied";

const wait = Effect.fnUntraced(function* (
  ids: ReadonlyArray<string>,
  format: SubmitFlags["format"],
): Effect.fn.Return<never, ClusterError | Ended, JobStore> {
  const outcomes = yield* awaitRuns(ids).pipe(
    Stream.tap((ended) => printOut(format === "json" ? jsonLine(jobJson(ended)) : endingLine(ended))),
    Stream.map(({ result }) => result.outcome),
    Stream.runCollect,
    Effect.onInterrupt(() => printErr("The runs go on. To stop one: mouser runs cancel ID")),
  );
  yield* printErr(
    `${outcomes.filter((outcome) => outcome === "satisfied").length} of ${plural(ids.length, "run")} satisfied.`,
  );
  return yield* new Ended({ ending: outcomes.length < ids.length ? "error" : worstOf(outcomes) });
});

export const submit = (flags: SubmitFlags): Effect.Effect<void, CommandError> =>
  withDatabase(
    "submit",
    flags.database,
    Effect.fnUntraced(function* ({ database, redact }) {
      const requests = yield* requestsFrom(flags, redact);
      yield* Effect.gen(function* () {
        const jobs = yield* submitRuns(requests);
        const ids = jobs.map(({ id }) => id);
        const workers = yield* Effect.option((yield* RunnerStorage.RunnerStorage).getRunners);
        const idle = Option.exists(workers, ({ length }) => length === 0) ? " No worker is running yet." : "";
        yield* printErr(`Queued ${plural(ids.length, "run")}${flags.wait ? `: ${someOf(ids)}` : ""}.${idle}`);
        if (flags.wait) return yield* wait(ids, flags.format);
        for (const { id, branch } of jobs) yield* printOut(flags.format === "json" ? jsonLine({ id, branch }) : id);
      }).pipe(Effect.provide(layerClient(database)));
    }),
  );
