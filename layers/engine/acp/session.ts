import type * as acp from "@agentclientprotocol/sdk";
import * as Effect from "effect/Effect";
import { EngineError } from "../../../services/Engine.ts";
import { someOf } from "../../../src/text/words.ts";
import type { Agent } from "./agent.ts";
import { AGENTS_OWN_MODEL } from "./options.ts";

export interface Session {
  readonly id: string;
  readonly modes: acp.SessionModeState | null | undefined;
  options: ReadonlyArray<acp.SessionConfigOption>;
  /** What the agent has reported so far, in US dollars. It is unknown for a session that began in another process. */
  cost: number | undefined;
}

export const openSession = Effect.fnUntraced(function* (
  { request, about }: Agent,
  cwd: string,
  sessionId: string | undefined,
): Effect.fn.Return<Session, EngineError> {
  if (sessionId === undefined) {
    const made = yield* request("session/new", { cwd, mcpServers: [] });
    return { id: made.sessionId, modes: made.modes, options: made.configOptions ?? [], cost: 0 };
  }
  const { loadSession, sessionCapabilities } = about.agentCapabilities ?? {};
  const unknown = (why: string): EngineError =>
    new EngineError({ reason: "UnknownSession", message: `cannot go on in session ${sessionId}: ${why}` });
  if (!loadSession && !sessionCapabilities?.resume) return yield* unknown("the agent keeps no sessions");
  const loaded = yield* Effect.mapError(
    request(sessionCapabilities?.resume ? "session/resume" : "session/load", { sessionId, cwd, mcpServers: [] }),
    ({ message }) => unknown(message),
  );
  return { id: sessionId, modes: loaded?.modes, options: loaded?.configOptions ?? [], cost: undefined };
});

type Choice = Extract<acp.SessionConfigOption, { type: "select" }>;

const choiceOf = ({ options }: Session, category: string): Choice | undefined =>
  options.find((option): option is Choice => option.type === "select" && (option.category ?? option.id) === category);

const valuesOf = ({ options }: Choice): ReadonlyArray<string> =>
  options.flatMap((entry) => ("options" in entry ? entry.options : [entry])).map(({ value }) => value);

const choose = Effect.fnUntraced(function* (
  agent: Agent,
  session: Session,
  { id: configId, currentValue }: Choice,
  value: string,
): Effect.fn.Return<void, EngineError> {
  if (value === currentValue) return;
  const answer = yield* agent.request("session/set_config_option", { sessionId: session.id, configId, value });
  session.options = answer?.configOptions ?? session.options;
});

/** Returns false if the agent offers no choice of model. It may name its models with or without their providers. */
export const chooseModel = Effect.fnUntraced(function* (
  agent: Agent,
  session: Session,
  model: string,
): Effect.fn.Return<boolean, EngineError> {
  const choice = choiceOf(session, "model");
  if (model === AGENTS_OWN_MODEL || choice === undefined) return model === AGENTS_OWN_MODEL;
  const offered = valuesOf(choice);
  const value = [model, model.slice(model.indexOf("/") + 1)].find((name) => offered.includes(name));
  const message = `the agent has no model ${model}. It offers ${someOf(offered, 12)}.`;
  if (value === undefined) return yield* new EngineError({ reason: "ModelRoute", message });
  yield* choose(agent, session, choice, value);
  return true;
});

const isReadOnly = (mode: string): boolean => /^(?:plan|ask|read[-_]?only)$/i.test(mode);

/** Switches to a mode that changes nothing, if the agent has one. */
export const chooseReadOnly = (agent: Agent, session: Session): Effect.Effect<void, EngineError> => {
  const choice = choiceOf(session, "mode");
  const value = choice && valuesOf(choice).find(isReadOnly);
  if (choice && value) return choose(agent, session, choice, value);
  const modeId = session.modes?.availableModes.map(({ id }) => id).find(isReadOnly);
  return modeId ? Effect.asVoid(agent.request("session/set_mode", { sessionId: session.id, modeId })) : Effect.void;
};
