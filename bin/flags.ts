import * as Argument from "effect/cli/Argument";
import type * as Command from "effect/cli/Command";
import * as Flag from "effect/cli/Flag";
import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import { MERIS } from "../src/meris.ts";

const withAliases = <A>(flag: Flag.Flag<A>, aliases: ReadonlyArray<string>): Flag.Flag<A> =>
  aliases.reduce((aliased, alias) => Flag.withAlias(aliased, alias), flag);

const optional = <A>(
  flag: Flag.Flag<A>,
  description: string,
  aliases: ReadonlyArray<string>,
): Flag.Flag<A | undefined> =>
  withAliases(flag, aliases).pipe(Flag.withDescription(description), Flag.optional, Flag.map(Option.getOrUndefined));

export const textFlag = (
  name: string,
  metavar: string,
  description: string,
  aliases: ReadonlyArray<string> = [],
): Flag.Flag<string | undefined> =>
  optional(
    Flag.String(name).pipe(
      Flag.withMetavar(metavar),
      Flag.filter(
        (value) => value.trim() !== "",
        () => "text that is not blank",
      ),
    ),
    description,
    aliases,
  );

export const countFlag = (
  name: string,
  description: string,
  aliases: ReadonlyArray<string> = [],
): Flag.Flag<number | undefined> =>
  optional(
    Flag.Int(name).pipe(
      Flag.withMetavar("N"),
      Flag.filter(
        (value) => value >= 1,
        () => "a whole number of 1 or more",
      ),
    ),
    description,
    aliases,
  );

export const choiceFlag = <const Choice extends string>(
  name: string,
  choices: ReadonlyArray<Choice>,
  description: string,
  aliases: ReadonlyArray<string> = [],
): Flag.Flag<Choice | undefined> => optional(Flag.Literals(name, choices), description, aliases);

export const switchFlag = (name: string, description: string): Flag.Flag<boolean> =>
  Flag.Boolean(name).pipe(Flag.withoutNegation, Flag.withDescription(description), Flag.withDefault(false));

export const listFlag = (name: string, metavar: string, description: string): Flag.Flag<ReadonlyArray<string>> =>
  Flag.String(name).pipe(
    Flag.withMetavar(metavar),
    Flag.withDescription(`${description} (repeatable)`),
    Flag.filter(
      (value) => value.trim() !== "",
      () => "text that is not blank",
    ),
    Flag.atLeast(0),
  );

export const wordsArgument = (name: string, description: string): Argument.Argument<string> =>
  Argument.String(name).pipe(
    Argument.withDescription(description),
    Argument.variadic(),
    Argument.map((words) => words.join(" ")),
  );

export const optionalArgument = (name: string, description: string): Argument.Argument<string | undefined> =>
  Argument.String(name).pipe(
    Argument.withDescription(description),
    Argument.optional,
    Argument.map(Option.getOrUndefined),
  );

/** The values that a set of flags and arguments parses to. */
export type Parsed<Config extends Command.Command.Config> = Command.Command.Config.Infer<Config>;

/** A handler whose module loads only when its command runs. */
export const lazily =
  <Input, E, R>(load: () => Promise<(input: Input) => Effect.Effect<void, E, R>>) =>
  (input: Input): Effect.Effect<void, E, R> =>
    Effect.flatMap(Effect.promise(load), (handle) => handle(input));

export const workspaceFlags = {
  workspace: textFlag("workspace", "DIR", "The folder to work in (default: the current one)", MERIS.flags.workspace),
  execPrefix: textFlag("exec-prefix", "COMMAND", 'Reach the folder through this, such as "docker exec -i box"'),
  sandbox: switchFlag("sandbox", "Confine tools and checks: no secrets, no network, no writes elsewhere"),
};
export type WorkspaceFlags = Parsed<typeof workspaceFlags>;

/** For the commands in which -m is the mode. */
export const longModelFlag = textFlag("model", "PROVIDER/MODEL", "The model (or set MOUSE_MODEL)");
export const modelFlag = longModelFlag.pipe(Flag.withAlias("m"));
export const formatFlag = choiceFlag("format", ["text", "json"], "The form of the output");

export const engineFlags = {
  engine: choiceFlag("engine", ["native", "opencode", "acp"], "The agent (default: native)"),
  agentCommand: textFlag("agent-command", "COMMAND", 'Starts an Agent Client Protocol agent, such as "opencode acp"'),
  profile: choiceFlag("profile", ["local", "bench"], "OpenCode's settings profile"),
  opencodeBin: textFlag("opencode-bin", "PATH", "OpenCode's executable (or set MOUSE_OPENCODE_BIN)"),
  configHome: textFlag("config-home", "DIR", "OpenCode's settings folder"),
};
export type EngineFlags = Partial<Parsed<typeof engineFlags>>;

/** What every command that talks to an agent takes. */
export const agentFlags = {
  ...workspaceFlags,
  model: modelFlag,
  format: formatFlag,
  yolo: switchFlag("yolo", "Allow whatever the policy would ask about. A deny still holds"),
  maxWallSec: countFlag("max-wall-sec", "Stop after this many seconds (or set MOUSE_MAX_WALL_SEC)"),
  maxSteps: countFlag("max-steps", "Stop after this many model requests", MERIS.flags["max-steps"]),
  maxTokens: countFlag("max-tokens", "Stop after this many tokens, cached ones included"),
  maxCost: optional(
    Flag.Finite("max-cost").pipe(
      Flag.withMetavar("USD"),
      Flag.filter(
        (value) => value > 0,
        () => "an amount above 0",
      ),
    ),
    "Stop after spending this much",
    [],
  ),
  idleTimeoutSec: countFlag("idle-timeout-sec", "Give up on a model that is silent for this long"),
  ...engineFlags,
};
export type AgentFlags = Partial<Parsed<typeof agentFlags>>;

export const sessionFlags = {
  session: textFlag("session", "ID", "Go on in an existing session of any engine"),
  sessionId: textFlag("session-id", "ID", "Use the native session of this name, which is started if it is new"),
};
export type SessionFlags = Partial<Parsed<typeof sessionFlags>>;

export const verdictFlags = {
  hiddenChecks: listFlag("hidden-check", "COMMAND", "A check of which the agent learns only that it failed"),
  allowFailing: listFlag("allow-failing", "NAME", "Excuse a check for what was already red at the start"),
  allowTestEdits: listFlag("allow-test-edits", "GLOB", "Waive findings that come from edits to these files"),
  requireChecks: switchFlag("require-checks", "Refuse to go on when there are no checks"),
};

export const loopFlags = {
  approve: switchFlag("approve", "Show each edit and command, and ask first"),
  log: textFlag("log", "FILE", "Where the trace goes (or set MOUSE_HARNESS_LOG)"),
  nonProgressRounds: countFlag("non-progress-rounds", "Stop after this many rounds without progress"),
};
