import * as Command from "effect/cli/Command";
import { askCommand, planCommand, runTaskCommand } from "./commands/agent.ts";
import { verifyCommand } from "./commands/verdict.ts";
// Imported here too, so that all of a run is in one file.
import "./handlers/run.ts";
import { mouserCommand, runMain } from "./main.ts";

// The commands that start most often. They get a bundle of their own, free of what only the others need.

export const main = (args: ReadonlyArray<string>): void =>
  runMain(Command.withSubcommands(mouserCommand, [runTaskCommand, askCommand, planCommand, verifyCommand]), args);
