import * as Command from "effect/cli/Command";
import * as Flag from "effect/cli/Flag";
import {
  agentFlags,
  countFlag,
  lazily,
  listFlag,
  loopFlags,
  type Parsed,
  sessionFlags,
  switchFlag,
  textFlag,
  verdictFlags,
  wordsArgument,
} from "../flags.ts";

const task = {
  task: wordsArgument("task", "What the agent is to do"),
  instructionFile: textFlag("instruction-file", "FILE", "Read the task from a file, or from standard input with -"),
};
export type TaskFlags = Partial<Parsed<typeof task>>;

const runConfig = {
  ...task,
  ...agentFlags,
  ...sessionFlags,
  ...loopFlags,
  ...verdictFlags,
  noSensor: switchFlag("no-sensor", "Take one turn with no checks, and report it as unverified"),
  fromPlan: switchFlag("from-plan", "Put the saved plan before the task"),
  fromSpec: switchFlag("from-spec", "Put the spec's tasks before the task"),
};
export type RunFlags = Partial<Parsed<typeof runConfig>>;

const raceConfig = {
  ...runConfig,
  model: listFlag(
    "model",
    "PROVIDER/MODEL",
    "The model (or set MOUSE_MODEL). Several take turns among the attempts",
  ).pipe(Flag.withAlias("m")),
  attempts: countFlag("attempts", "Race this many isolated attempts, and apply the first that is verified"),
};
export type RaceFlags = Partial<Parsed<typeof raceConfig>>;

export const runTaskCommand = Command.make(
  "run",
  raceConfig,
  lazily(async () => (await import("../handlers/run.ts")).run),
).pipe(
  Command.withDescription("Work on a task until the checks pass and the evidence is intact"),
  Command.withExamples([{ command: 'mouser run "Fix the failing date parser" --model openai/gpt-5' }]),
);

const askConfig = { ...task, ...agentFlags, ...sessionFlags };
export type AskFlags = Partial<Parsed<typeof askConfig>>;

export const askCommand = Command.make(
  "ask",
  askConfig,
  lazily(async () => (await import("../handlers/ask.ts")).ask),
).pipe(Command.withDescription("Answer a question about the repository, changing nothing"));

const planConfig = {
  ...askConfig,
  out: textFlag("out", "FILE", "Save the plan here, in place of .mouse/plan/tasks.md", ["o"]),
  noSave: switchFlag("no-save", "Only print the plan"),
};
export type PlanFlags = Partial<Parsed<typeof planConfig>>;

export const planCommand = Command.make(
  "plan",
  planConfig,
  lazily(async () => (await import("../handlers/ask.ts")).plan),
).pipe(Command.withDescription("Write a checklist for a task, changing nothing else"));

export const demoCommand = Command.make(
  "demo",
  {},
  lazily(async () => (await import("../handlers/demo.ts")).demo),
).pipe(
  Command.withDescription("Watch a scripted model cheat, get caught and then fix a bug. Needs no key and no network"),
);
