import * as Command from "effect/cli/Command";
import { botCommand } from "./bot/command.ts";
import { askCommand, demoCommand, planCommand, runTaskCommand } from "./commands/agent.ts";
import { batchCommands } from "./commands/batch.ts";
import { clusterCommands } from "./commands/cluster.ts";
import { sessionCommand } from "./commands/session.ts";
import {
  configCommand,
  doctorCommand,
  initCommand,
  initHarnessCommand,
  mcpListCommand,
  trustCommand,
  versionCommand,
} from "./commands/setup.ts";
import { specCommand } from "./commands/spec.ts";
import { tuiCommands } from "./commands/tui.ts";
import { reportCommand, undoCommand, verifyCommand } from "./commands/verdict.ts";
import { mouserCommand, runMain } from "./main.ts";
import { mcpServeCommand } from "./mcp/serveCommand.ts";

const mouser = Command.withSubcommands(mouserCommand, [
  runTaskCommand,
  askCommand,
  planCommand,
  specCommand,
  verifyCommand,
  reportCommand,
  undoCommand,
  sessionCommand,
  ...batchCommands,
  ...tuiCommands,
  ...clusterCommands,
  Command.make("mcp").pipe(
    Command.withDescription("The Model Context Protocol"),
    Command.withSubcommands([mcpListCommand, mcpServeCommand]),
  ),
  botCommand,
  initCommand,
  initHarnessCommand,
  trustCommand,
  configCommand,
  doctorCommand,
  demoCommand,
  versionCommand,
]);

export const main = (args: ReadonlyArray<string>): void => runMain(mouser, args);
