import * as fs from "node:fs";
import { resolve } from "node:path";
import * as Effect from "effect/Effect";
import * as Redacted from "effect/Redacted";
import * as Schema from "effect/Schema";
import { UsageError } from "../../services/UsageError.ts";
import { allowlist, type Peers, STOP_FILE } from "../../src/bot/guard.ts";
import { readDotenv } from "../dotenv.ts";
import type { Environment } from "../workspace/variables.ts";

export interface Credentials {
  readonly apiId: number;
  readonly apiHash: Redacted.Redacted;
}

export interface BotSettings extends Peers {
  /** Where relative paths start, and where the stop switch is looked for. */
  readonly folder: string;
  readonly runsFile: string;
  // These fail only when asked for, since the offline commands need none of them.
  readonly apiId: Effect.Effect<number, UsageError>;
  readonly apiHash: Effect.Effect<Redacted.Redacted, UsageError>;
  readonly session: Effect.Effect<Redacted.Redacted, UsageError>;
}

const decodeApiId = Schema.decodeEffect(Schema.FiniteFromString.check(Schema.isInt32(), Schema.isGreaterThan(0)));

const FROM_TELEGRAM = "https://my.telegram.org gives you one";

/** The environment, over the folder's `.env`. A blank variable counts as unset. */
export const readBotSettings = Effect.fnUntraced(function* (
  folder: string = process.cwd(),
  environment: Environment = process.env,
): Effect.fn.Return<BotSettings> {
  const dotenv = yield* readDotenv(folder);
  const optional = (name: string): string | undefined => (environment[name] ?? dotenv[name])?.trim() || undefined;
  const required = (name: string, advice: string): Effect.Effect<string, UsageError> => {
    const value = optional(name);
    const message = `${name} is not set, in the environment or in .env; ${advice}`;
    return value === undefined ? Effect.fail(new UsageError({ message })) : Effect.succeed(value);
  };
  return {
    folder,
    bot: optional("MIRA_PEER") ?? "mira",
    experimentChat: optional("TG_EXPERIMENT_CHAT"),
    runsFile: resolve(folder, optional("MIRA_RUNS_FILE") ?? "mira-runs.jsonl"),
    apiId: Effect.flatMap(required("TG_API_ID", FROM_TELEGRAM), (text) =>
      // The value is not shown, since it may be the hash in the wrong place.
      Effect.mapError(decodeApiId(text), () => new UsageError({ message: "TG_API_ID must be a positive integer" })),
    ),
    apiHash: Effect.map(required("TG_API_HASH", FROM_TELEGRAM), Redacted.make),
    session: Effect.map(required("TG_SESSION", '"mouser bot login" makes one'), Redacted.make),
  };
});

export const credentialsOf = ({ apiId, apiHash }: BotSettings): Effect.Effect<Credentials, UsageError> =>
  Effect.all({ apiId, apiHash });

/** The peer that `--peer` names. */
export const choosePeer = (peers: Peers, name: string = peers.bot): Effect.Effect<string, UsageError> => {
  if (allowlist(peers).includes(name) || !/^(?:experiment|group)$/.test(name)) return Effect.succeed(name);
  return peers.experimentChat === undefined
    ? Effect.fail(new UsageError({ message: `the peer "${name}" needs TG_EXPERIMENT_CHAT, which is not set` }))
    : Effect.succeed(peers.experimentChat);
};

export const stopSwitch = (folder: string): Effect.Effect<boolean> =>
  Effect.sync(() => fs.existsSync(resolve(folder, STOP_FILE)));
