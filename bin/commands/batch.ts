import * as Argument from "effect/cli/Argument";
import * as Command from "effect/cli/Command";
import * as Flag from "effect/cli/Flag";
import {
  agentFlags,
  choiceFlag,
  countFlag,
  formatFlag,
  lazily,
  listFlag,
  longModelFlag,
  loopFlags,
  type Parsed,
  switchFlag,
  textFlag,
  verdictFlags,
  workspaceFlags,
} from "../flags.ts";

const concurrency = countFlag("concurrency", "How many tasks run at once (default: 3)", ["j"]);

// Jobs that run side by side refuse these, with a message that says so.
const unconfined = {
  execPrefix: Flag.withHidden(workspaceFlags.execPrefix),
  sandbox: Flag.withHidden(workspaceFlags.sandbox),
};

const parallelConfig = {
  tasks: Argument.String("task").pipe(Argument.withDescription("Each task, in quotes"), Argument.variadic()),
  file: textFlag("file", "FILE", "More tasks, one to a line, or - for standard input", ["f"]),
  mode: choiceFlag("mode", ["ask", "plan", "run"], "What the tasks may do (default: ask)", ["m"]),
  isolate: switchFlag(
    "isolate",
    "Run each task in a worktree of its own, and keep it on a branch. The same as --mode run",
  ),
  concurrency,
  ...agentFlags,
  ...unconfined,
  // -m is the mode here, as it is in Meris.
  model: longModelFlag,
  nonProgressRounds: loopFlags.nonProgressRounds,
  ...verdictFlags,
};
export type ParallelFlags = Parsed<typeof parallelConfig>;

const parallelCommand = Command.make(
  "parallel",
  parallelConfig,
  lazily(async () => (await import("../handlers/parallel.ts")).parallel),
).pipe(
  Command.withDescription("Work on several tasks at once"),
  Command.withExamples([{ command: 'mouser parallel --isolate "Fix the date parser" "Add a --quiet flag"' }]),
);

const listConfig = {
  ...workspaceFlags,
  file: textFlag("file", "FILE", "The tasks (default: .mouse/benchmark/tasks.json, or else the bundled ones)", ["f"]),
  filter: textFlag("filter", "PREFIX", "Only the tasks whose id starts with this"),
  format: formatFlag,
};
export type BenchmarkListFlags = Parsed<typeof listConfig>;

const runConfig = {
  ...agentFlags,
  ...listConfig,
  ...unconfined,
  model: listFlag("model", "PROVIDER/MODEL", "A model to measure").pipe(Flag.withAlias("m")),
  engine: Flag.Literals("engine", ["native", "opencode"]).pipe(
    Flag.withDescription("An agent to measure (repeatable; default: native)"),
    Flag.atLeast(0),
  ),
  loop: choiceFlag("loop", ["on", "off", "both"], "With the completion loop, or one bare turn (default: on)"),
  repeat: countFlag("repeat", "How many times each task is tried (default: 1)"),
  concurrency,
  out: textFlag("out", "FILE", "Also write the results here, as JSON", ["o"]),
};
export type BenchmarkRunFlags = Parsed<typeof runConfig>;

const benchmarkCommand = Command.make("benchmark").pipe(
  Command.withDescription("Measure engines and models on a set of tasks"),
  Command.withSubcommands([
    Command.make(
      "list",
      listConfig,
      lazily(async () => (await import("../handlers/benchmarkList.ts")).listBenchmark),
    ).pipe(Command.withDescription("List the tasks")),
    Command.make(
      "run",
      runConfig,
      lazily(async () => (await import("../handlers/benchmarkRun.ts")).runBenchmark),
    ).pipe(
      Command.withDescription("Run the tasks, and report pass rate, false claims of success, cost and time"),
      Command.withExamples([{ command: "mouser benchmark run --model openai/gpt-5 --loop both" }]),
    ),
  ]),
);

export const batchCommands = [parallelCommand, benchmarkCommand] as const;
