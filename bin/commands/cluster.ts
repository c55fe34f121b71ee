import * as Argument from "effect/cli/Argument";
import * as Command from "effect/cli/Command";
import * as Effect from "effect/Effect";
import * as Struct from "effect/Struct";
import {
  agentFlags,
  countFlag,
  engineFlags,
  formatFlag,
  lazily,
  loopFlags,
  modelFlag,
  type Parsed,
  switchFlag,
  textFlag,
  verdictFlags,
} from "../flags.ts";

const database = textFlag("database", "URL", "The PostgreSQL database (or set MOUSE_DATABASE_URL)");

const workerConfig = {
  database,
  concurrency: countFlag("concurrency", "How many runs to take at once (default: 4)"),
  name: textFlag("name", "NAME", "What `mouser runs` calls this worker (default: host and process id)"),
  model: textFlag("model", "PROVIDER/MODEL", "The model for runs that name none (or set MOUSE_MODEL)", ["m"]),
  ...Struct.pick(agentFlags, ["yolo", "idleTimeoutSec"]),
  ...engineFlags,
};
export type WorkerFlags = Parsed<typeof workerConfig>;

const worker = Command.make(
  "worker",
  workerConfig,
  lazily(async () => (await import("../cluster/worker.ts")).worker),
).pipe(Command.withDescription("Take runs from a PostgreSQL database, and push each result to a branch"));

const submitConfig = {
  tasks: Argument.String("task").pipe(Argument.withDescription("One quoted task for each run"), Argument.variadic()),
  instructionFile: textFlag(
    "instruction-file",
    "FILE",
    "Read one more task from a file, or from standard input with -",
  ),
  database,
  repo: textFlag("repo", "GIT_URL", "The repository, as the workers reach it"),
  ref: textFlag("ref", "NAME", "The branch or tag to start from (default: the repository's own)"),
  branch: textFlag("branch", "NAME", "The new branch for the result (default: mouser/ID)"),
  setup: textFlag("setup", "COMMAND", "Run this in each fresh clone first, such as npm ci"),
  wait: switchFlag("wait", "Wait for the runs, and exit with the worst of their outcomes"),
  model: modelFlag,
  format: formatFlag,
  ...Struct.pick(agentFlags, ["maxWallSec", "maxSteps", "maxTokens", "maxCost"]),
  nonProgressRounds: loopFlags.nonProgressRounds,
  ...verdictFlags,
};
export type SubmitFlags = Parsed<typeof submitConfig>;

const submit = Command.make(
  "submit",
  submitConfig,
  lazily(async () => (await import("../cluster/submit.ts")).submit),
).pipe(
  Command.withDescription("Queue runs for the workers"),
  Command.withExamples([{ command: 'mouser submit --repo git@example.com:team/app.git --wait "Fix the date parser"' }]),
);

const shared = { database, format: formatFlag };
const listConfig = { limit: countFlag("limit", "List only the newest N (default: 1000)") };
const id = Argument.String("id").pipe(Argument.withDescription("The run's id, or the start of it"));
const showConfig = { id, trace: switchFlag("trace", "Print only the trace, as JSON Lines") };
const cancelConfig = { ids: Argument.atLeast(id, 1) };
export type RunsFlags = Parsed<typeof shared>;
export type ListFlags = RunsFlags & Parsed<typeof listConfig>;
export type ShowFlags = RunsFlags & Parsed<typeof showConfig>;
export type CancelFlags = RunsFlags & Parsed<typeof cancelConfig>;

const handlers = (): Promise<typeof import("../cluster/runs.ts")> => import("../cluster/runs.ts");
const list = lazily(async () => (await handlers()).list);
const show = lazily(async () => (await handlers()).show);
const cancel = lazily(async () => (await handlers()).cancel);

const runs = Command.make("runs", listConfig).pipe(Command.withSharedFlags(shared));

const withShared =
  <Input, E, R>(handle: (flags: Input & RunsFlags) => Effect.Effect<void, E, R>) =>
  (flags: Input): Effect.Effect<void, E, R | Effect.Services<typeof runs>> =>
    Effect.flatMap(runs, (common) => handle({ ...common, ...flags }));

export const clusterCommands = [
  worker,
  submit,
  runs.pipe(
    Command.withHandler(list),
    Command.withDescription("List, show and cancel submitted runs"),
    Command.withSubcommands([
      Command.make("list", listConfig, withShared(list)).pipe(Command.withDescription("List runs, newest first")),
      Command.make("show", showConfig, withShared(show)).pipe(Command.withDescription("Print a run and its trace")),
      Command.make("cancel", cancelConfig, withShared(cancel)).pipe(
        Command.withDescription("Stop runs, so that they push nothing"),
      ),
    ]),
  ),
] as const;
