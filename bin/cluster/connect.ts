import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Logger from "effect/Logger";
import * as Redacted from "effect/Redacted";
import { type DatabaseOptions, parseDatabase } from "../../layers/cluster/database.ts";
import { DATABASE_VARIABLE, withholding } from "../../layers/cluster/password.ts";
import type { ClusterError } from "../../services/Job.ts";
import { UsageError } from "../../services/UsageError.ts";
import { makeRedact } from "../../src/secrets.ts";
import { oneLine } from "../../src/text/clip.ts";
import { printable } from "../../src/text/printable.ts";
import { type CommandError, Ended } from "../exit.ts";
import { printErr } from "../output.ts";
import { variable } from "../wiring/settings.ts";

export interface Connection {
  readonly database: DatabaseOptions;
  readonly label: string;
  /** Masks the keys and the database's password. */
  readonly redact: (text: string) => string;
}

/** Takes the database's URL out of this process's environment and command line, where a command could read it. */
const takeDatabase = Effect.fnUntraced(function* (
  command: string,
  flag: string | undefined,
): Effect.fn.Return<Connection, UsageError> {
  const url = flag ?? variable(DATABASE_VARIABLE);
  if (url === undefined)
    return yield* new UsageError({
      message: `no database was named. Pass --database URL, or set ${DATABASE_VARIABLE}.`,
    });
  const { PGPASSWORD } = process.env;
  const database = yield* parseDatabase({
    url: Redacted.make(url),
    password: PGPASSWORD ? Redacted.make(PGPASSWORD) : undefined,
  });
  const { env, mask } = withholding(process.env, database.password && Redacted.value(database.password));
  for (const name of Object.keys(env)) delete process.env[name];
  process.title = `mouser ${command}`;
  return { database, label: database.label, redact: makeRedact(process.env, mask) };
});

const QUIET_MS = 30_000;

/** One line for each event. A database that is away is complained of many times a second, and once is enough. */
const lineLogger = (redact: Connection["redact"]): Logger.Logger<unknown, void> => {
  const warned = new Set<string>();
  return Logger.make(({ message, cause, logLevel, date }) => {
    const parts = [...[message].flat(), ...Cause.prettyErrors(cause).slice(0, 1)];
    const text = parts
      .map((part) => (part instanceof Error ? part.message : String(part)))
      .filter(Boolean)
      .join(": ");
    const line = oneLine(printable(redact(text)), 500);
    if (warned.has(line) || line === "") return;
    if (logLevel !== "Info") {
      warned.add(line);
      setTimeout(() => warned.delete(line), QUIET_MS).unref();
    }
    process.stderr.write(`${date.toISOString()} ${logLevel === "Info" ? "" : "warning: "}${line}\n`);
  });
};

/** Runs a handler that needs the database, and turns the cluster's errors into an exit code. */
export const withDatabase = (
  command: string,
  flag: string | undefined,
  handle: (connection: Connection) => Effect.Effect<void, CommandError | ClusterError>,
): Effect.Effect<void, CommandError> =>
  Effect.flatMap(takeDatabase(command, flag), (connection) =>
    handle(connection).pipe(
      Effect.provide(Logger.layer([lineLogger(connection.redact)])),
      Effect.catchTag("ClusterError", ({ message }) =>
        Effect.andThen(printErr(`mouser: ${printable(connection.redact(message))}`), new Ended({ ending: "error" })),
      ),
    ),
  );
