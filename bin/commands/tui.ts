import * as Command from "effect/cli/Command";
import * as Struct from "effect/Struct";
import { agentFlags, choiceFlag, lazily, longModelFlag, loopFlags, type Parsed, verdictFlags } from "../flags.ts";

const tuiConfig = {
  mode: choiceFlag("mode", ["run", "ask", "plan"], "What Enter does at first (default: run)", ["m"]),
  ...Struct.omit(agentFlags, ["format"]),
  // Here -m is the mode, as it is in Meris.
  model: longModelFlag,
  ...loopFlags,
  ...verdictFlags,
};
export type TuiFlags = Parsed<typeof tuiConfig>;

export const tuiCommands = [
  Command.make(
    "tui",
    tuiConfig,
    lazily(async () => (await import("../tui/main.ts")).tui),
  ).pipe(Command.withDescription("Open the terminal UI, as a bare mouser does")),
] as const;
