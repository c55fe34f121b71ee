import * as Cause from "effect/Cause";
import * as CliConfig from "effect/cli/CliConfig";
import * as CliError from "effect/cli/CliError";
import * as CliOutput from "effect/cli/CliOutput";
import * as Command from "effect/cli/Command";
import * as GlobalFlag from "effect/cli/GlobalFlag";
import * as Effect from "effect/Effect";
import * as FileSystem from "effect/FileSystem";
import * as Layer from "effect/Layer";
import * as Path from "effect/Path";
import { ChildProcessSpawner } from "effect/process/ChildProcessSpawner";
import * as Stdio from "effect/Stdio";
import * as Terminal from "effect/Terminal";
import { layerTelemetry } from "../layers/telemetry/index.ts";
import { withoutCredentials } from "../src/secrets.ts";
import { printable } from "../src/text/printable.ts";
import { MOUSE_VERSION } from "../src/version.ts";
import { type CommandError, Ended, exitCodeOf } from "./exit.ts";
import { keepNurserySmall } from "./nursery.ts";
import { exitWhenFlushed, printErr } from "./output.ts";
import { failureText } from "./views/failure.ts";

export const mouserCommand = Command.make("mouser").pipe(
  Command.withDescription("Keeps a coding agent working until the repository's checks really pass."),
);

// A usage error belongs on standard error, without the whole help text.
const presenter: CliOutput.Presenter = {
  present: (event) =>
    event._tag === "InvalidInvocation"
      ? printErr(
          [
            ...event.errors.map((error) => `mouser: ${printable(withoutCredentials(error.message))}`),
            `See: ${event.commandPath.join(" ")} --help`,
          ].join("\n"),
        )
      : CliOutput.defaultPresenter.present(event),
};

const explain = (cause: Cause.Cause<CommandError>): Effect.Effect<void> => {
  const error = Cause.squash(cause);
  if (Cause.hasInterruptsOnly(cause) || error instanceof Ended || CliError.isCliError(error)) return Effect.void;
  return printErr(`mouser: ${failureText(cause)}`);
};

// `mouser bot` keeps mira-harness's exit codes, in which 2 means the stop switch.
const isBotUsageError = (error: CommandError): boolean =>
  error._tag === "ShowHelp" && error.errors.length > 0 && error.commandPath[1] === "bot";

// effect/cli asks for these for its prompts and file flags. Mouser uses neither, and the real ones are slow to load.
const unused = Layer.mergeAll(
  FileSystem.layerNoop({}),
  Path.layer,
  Layer.mock(ChildProcessSpawner, {}),
  Layer.mock(Terminal.Terminal, {} as Terminal.Terminal),
  Stdio.layerTest({}),
);

const platform = Layer.mergeAll(
  layerTelemetry,

  unused,
  CliOutput.layerPresenter(presenter),
  CliConfig.layer({ builtIns: [GlobalFlag.Help, GlobalFlag.Completions] }),
);

/** Runs the command line, turns signals into interruption, and exits with the code for how it ended. */
export const runMain = <Input>(
  mouser: Command.Command<"mouser", Input, object, CommandError, Command.Environment>,
  args: ReadonlyArray<string>,
): void => {
  const fiber = Command.runWith(mouser, { version: MOUSE_VERSION })(args).pipe(
    Effect.mapError((error) => (isBotUsageError(error) ? new Ended({ ending: "error" }) : error)),
    Effect.provide(platform),
    Effect.tapCause(explain),
    Effect.runFork,
  );
  // A short run ends first.
  setTimeout(keepNurserySmall, 600).unref();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => fiber.interruptUnsafe());
  fiber.addObserver((exit) => exitWhenFlushed(exitCodeOf(exit)));
};
