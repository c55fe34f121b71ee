import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Stream from "effect/Stream";
import { Model, ModelError, type ModelEvent, type ModelRequest } from "../../services/Model.ts";
import { NO_TOKENS, type Tokens } from "../../services/Tokens.ts";
import { withUniqueIds } from "../../src/model/wire.ts";

export interface ScriptedReply {
  readonly text?: string;
  /** An `input` that is a string is passed on as it is, so it can be broken JSON. */
  readonly calls?: ReadonlyArray<{ readonly name: string; readonly input: unknown }>;
  readonly tokens?: Partial<Tokens>;
  readonly truncated?: boolean;
}

export type ScriptedAnswer = ScriptedReply | ModelError;

/** Answers in order, or a function of the request and its number, counted from 1. */
export type ModelScript =
  | ReadonlyArray<ScriptedAnswer>
  | ((request: ModelRequest, n: number) => ScriptedAnswer | Effect.Effect<ScriptedReply, ModelError>);

const eventsOf = (reply: ScriptedReply, request: ModelRequest, n: number): Array<ModelEvent> => {
  const { text = "", truncated = false } = reply;
  const calls = (reply.calls ?? []).map(({ name, input }, position) => ({
    id: `call_${n}_${position}`,
    name,
    arguments: typeof input === "string" ? input : JSON.stringify(input ?? {}),
  }));
  const message = { role: "assistant", text, calls: withUniqueIds(calls, request.messages) } as const;
  const last = { _tag: "Reply", message, tokens: { ...NO_TOKENS, ...reply.tokens }, truncated } as const;
  return text === "" ? [last] : [{ _tag: "TextDelta", text }, last];
};

/** A model that follows a script, for tests and the demo. A request past the end of a list fails. */
export const layerScriptedModel = (
  script: ModelScript,
  { contextWindow = 128_000 }: { readonly contextWindow?: number } = {},
): Layer.Layer<Model> =>
  Layer.sync(Model, () => {
    let requests = 0;
    const answerTo = (request: ModelRequest, n: number): Effect.Effect<ScriptedReply, ModelError> => {
      const answer =
        (typeof script === "function" ? script(request, n) : script[n - 1]) ??
        new ModelError({ reason: "Rejected", message: `The scripted model has no reply for request ${n}.` });
      if (answer instanceof ModelError) return Effect.fail(answer);
      return Effect.isEffect(answer) ? answer : Effect.succeed(answer);
    };
    return {
      stream: (request) =>
        Stream.suspend(() => {
          const n = ++requests;
          return Stream.fromIterableEffect(Effect.map(answerTo(request, n), (reply) => eventsOf(reply, request, n)));
        }),
      contextWindow: () => Effect.succeed(contextWindow),
    };
  });
