import * as CliError from "effect/cli/CliError";
import * as Command from "effect/cli/Command";
import * as Effect from "effect/Effect";
import { MOUSE_VERSION } from "../../src/version.ts";
import type { Ended } from "../exit.ts";
import { printOut } from "../output.ts";
import { FLAGS, type Flags } from "./flags.ts";
import type { Handler } from "./handler.ts";

const subcommand = <Name extends keyof typeof FLAGS>(
  name: Name,
  description: string,
  load: () => Promise<Handler<Name>>,
): Command.Command<Name, Flags<Name>, object, Ended> =>
  Command.make(name, FLAGS[name], (flags) =>
    Effect.promise(() => Promise.all([import("./handler.ts"), load()])).pipe(
      Effect.flatMap(([{ runHandler }, handler]) => runHandler(handler, flags)),
    ),
  ).pipe(Command.withDescription(description));

export const botCommand = Command.make("bot", FLAGS.bot, ({ version }) =>
  version
    ? printOut(MOUSE_VERSION)
    : Effect.fail(new CliError.ShowHelp({ commandPath: ["mouser", "bot"], errors: [] })),
).pipe(
  Command.withDescription("Test a Telegram bot from a user account"),
  Command.withSubcommands([
    subcommand("login", "Log in to Telegram and make a session", async () => (await import("./login.ts")).login),
    subcommand(
      "doctor",
      "Check the settings, the session and the peers",
      async () => (await import("./live.ts")).doctor,
    ),
    subcommand("send", "Send one message and print the reply as JSON", async () => (await import("./live.ts")).send),
    subcommand("loop", "Run probes from a catalog and grade the replies", async () => (await import("./loop.ts")).loop),
    subcommand("catalog", "List the probes of a catalog", async () => (await import("./catalog.ts")).catalog),
    subcommand("watch", "Print what the bot writes until interrupted", async () => (await import("./live.ts")).watch),
    subcommand("report", "Turn a run log into Markdown", async () => (await import("./logs.ts")).report),
    subcommand("stats", "Count the replies and latencies in a run log", async () => (await import("./logs.ts")).stats),
    subcommand("diff", "Find regressions between two run logs", async () => (await import("./logs.ts")).diff),
    subcommand("assert", "Grade a run log again by a catalog", async () => (await import("./logs.ts")).assert),
    subcommand("schema", "Print the JSON Schema of a catalog", async () => (await import("./catalog.ts")).schema),
  ]),
);
