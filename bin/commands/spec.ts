import * as Command from "effect/cli/Command";
import { agentFlags, lazily, type Parsed, textFlag, wordsArgument, workspaceFlags } from "../flags.ts";

const handlers = (): Promise<typeof import("../handlers/spec.ts")> => import("../handlers/spec.ts");

const initConfig = { name: wordsArgument("name", "The feature"), ...workspaceFlags };
export type SpecInitFlags = Parsed<typeof initConfig>;

const nextConfig = { ...agentFlags, note: textFlag("note", "TEXT", "Guidance for the draft", ["n"]) };
export type SpecNextFlags = Parsed<typeof nextConfig>;

export const specCommand = Command.make("spec").pipe(
  Command.withDescription("Take a feature through requirements, design and tasks"),
  Command.withSubcommands([
    Command.make(
      "init",
      initConfig,
      lazily(async () => (await handlers()).specInit),
    ).pipe(Command.withDescription("Create the three outlines")),
    Command.make(
      "status",
      workspaceFlags,
      lazily(async () => (await handlers()).specStatus),
    ).pipe(Command.withDescription("Show which are finished")),
    Command.make(
      "next",
      nextConfig,
      lazily(async () => (await handlers()).specNext),
    ).pipe(Command.withDescription("Have the agent draft the first that is unfinished")),
  ]),
);
