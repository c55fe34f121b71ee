import * as Effect from "effect/Effect";
import { AGENTS_OWN_MODEL } from "../../layers/engine/acp/options.ts";
import type { Session, SessionError, SessionsService } from "../../services/Sessions.ts";
import { UsageError } from "../../services/UsageError.ts";
import type { EngineFlags, SessionFlags } from "../flags.ts";
import { variable } from "./settings.ts";

export type EngineName = "native" | "opencode" | "acp";

/** An outside engine is chosen by name, or by anything that only it understands. */
export const chooseEngine = (flags: EngineFlags): Effect.Effect<EngineName, UsageError> => {
  const given = (
    [
      ["--agent-command", flags.agentCommand, "acp"],
      ["--profile", flags.profile, "opencode"],
      ["--config-home", flags.configHome, "opencode"],
      ["--opencode-bin", flags.opencodeBin, "opencode"],
    ] as const
  ).filter(([, value]) => value !== undefined);
  const byVariable = variable("MOUSE_OPENCODE_BIN") || variable("MOUSE_TOOL_OUTPUT_PRUNE") === "1";
  const engine = flags.engine ?? given[0]?.[2] ?? (byVariable ? "opencode" : "native");
  const [stray, , owner] = given.find(([, , meant]) => meant !== engine) ?? [];
  const refuse = (message: string): Effect.Effect<never, UsageError> => Effect.fail(new UsageError({ message }));
  if (stray)
    return refuse(
      `${stray} is for ${owner === "acp" ? "--engine acp" : "OpenCode"}, and does not go with --engine ${engine}`,
    );
  if (engine === "acp" && flags.agentCommand === undefined)
    return refuse('--engine acp needs --agent-command, such as --agent-command "opencode acp"');
  return Effect.succeed(engine);
};

/** An ACP agent has a model of its own, so it needs none to be named. */
export const fallbackModel = (engine: EngineName): string | undefined =>
  engine === "acp" ? AGENTS_OWN_MODEL : undefined;

/** OpenCode installs these for the plugins of a repository that has any, and it may be the ACP agent too. */
export const installedBy = (engine: EngineName): ReadonlyArray<string> =>
  engine === "native"
    ? []
    : ["package.json", "package-lock.json", "bun.lock", ".gitignore"].map((name) => `.opencode/${name}`);

export interface SessionChoice {
  readonly engine: EngineName;
  readonly id: string | undefined;
  /** The native session, if it exists yet. */
  readonly session: Session | undefined;
}

/** `--session-id` names a native session. `--session` does if there is one of that name, and otherwise OpenCode's. */
export const chooseSession = Effect.fnUntraced(function* (
  flags: EngineFlags & SessionFlags,
  sessions: SessionsService,
): Effect.fn.Return<SessionChoice, UsageError | SessionError> {
  if (flags.session && flags.sessionId)
    return yield* new UsageError({ message: "pass either --session or --session-id, not both" });
  const [engine, id] = [yield* chooseEngine(flags), flags.session ?? flags.sessionId];
  if (id === undefined || engine !== "native") return { engine, id, session: undefined };
  if (!/^[\w-]{1,100}$/.test(id))
    return yield* new UsageError({ message: `a session's id is letters, digits, - and _, not ${id}` });
  const mayBeNew = flags.sessionId !== undefined || (flags.engine === undefined && id.startsWith("ses_"));
  const session = yield* Effect.catchIf(
    sessions.read(id),
    ({ reason }) => reason === "NotFound" && mayBeNew,
    () => Effect.undefined,
  );
  return { engine: session || flags.sessionId ? "native" : "opencode", id, session };
});
