import type { IncomingMessage } from "node:http";
import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Queue from "effect/Queue";
import * as Result from "effect/Result";
import type * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import type { ModelError, ModelEvent, ModelReply, ModelRequest } from "../../services/Model.ts";
import type { ModelFacts } from "../../services/Policy.ts";
import { connectionError, modelError, refusalError, retryAfterMs } from "../../src/model/errors.ts";
import { replyDecoder } from "../../src/model/replyStream.ts";
import type { Route } from "../../src/model/route.ts";
import { type Draft, parseJson, reasoningFormat, withUniqueIds } from "../../src/model/wire.ts";
import type { Client } from "./client.ts";
import { costOf } from "./facts.ts";
import { post } from "./post.ts";

export interface Endpoint {
  readonly route: Route;
  readonly facts: ModelFacts;
  readonly client: Client;
}

// A server may end its response a moment after its last event. Waiting for that keeps the connection.
const LINGER_MS = 500;
const LONGEST_REFUSAL = 1_000_000;

/** Hands on a response piece by piece, and then `undefined`, until `take` says how it ends. */
const readBody = <A>(
  route: Route,
  response: IncomingMessage,
  take: (piece: string | undefined) => Result.Result<A, ModelError> | undefined,
): Effect.Effect<A, ModelError> =>
  Effect.callback((resume) => {
    const hand = (piece?: string): void => {
      const end = take(piece);
      if (end === undefined) return;
      response.off("data", hand).off("end", hand);
      resume(Effect.fromResult(end));
    };
    const dropped = (): void =>
      resume(modelError(route, "Transient", "dropped the connection before the reply was complete"));
    response.on("data", hand).on("end", hand).on("error", dropped);
    if (response.destroyed) dropped();
  });

const readRefusal = (route: Route, response: IncomingMessage): Effect.Effect<never, ModelError> => {
  let text = "";
  return readBody(route, response, (piece) => {
    text += piece ?? "";
    if (piece !== undefined && text.length < LONGEST_REFUSAL) return undefined;
    return Result.fail(
      refusalError(route, {
        status: response.statusCode,
        body: Option.getOrElse(parseJson(text), () => text),
        retryAfterMs: retryAfterMs((name) => response.headers[name]?.toString() ?? null, Date.now()),
      }),
    );
  });
};

const replyOf = ({ route, facts }: Endpoint, request: ModelRequest, draft: Draft): Effect.Effect<ModelReply> => {
  const truncated = draft.stop === "truncated";
  // A call to a tool that takes nothing may come with no arguments at all.
  const calls = draft.calls.map((call) => (truncated || call.arguments.trim() ? call : { ...call, arguments: "{}" }));
  return Effect.map(costOf(route, facts, draft), (cost) => ({
    _tag: "Reply",
    message: {
      role: "assistant",
      text: draft.text,
      calls: withUniqueIds(calls, request.messages),
      ...(draft.reasoning !== undefined && { reasoning: { format: reasoningFormat(route), data: draft.reasoning } }),
    },
    tokens: { ...draft.usage, cost },
    truncated,
  }));
};

/** `hear` is given the text of each batch of events. Comments that only keep the connection open are none. */
const fetchDraft = Effect.fnUntraced(function* (
  { route, client }: Endpoint,
  request: ModelRequest,
  hear: (text: string) => void,
): Effect.fn.Return<Draft, ModelError, Scope.Scope> {
  const decoder = replyDecoder(route, client.reader());
  const response = yield* Effect.mapError(post(client.url, client.headers, client.write(request)), (error) =>
    connectionError(route, error),
  );
  yield* Effect.addFinalizer(() =>
    Effect.sync(() => {
      if (response.complete) return;
      if (decoder.ended()) setTimeout(() => response.complete || response.destroy(), LINGER_MS).unref();
      else response.destroy();
    }),
  );
  if ((response.statusCode ?? 0) >= 300) return yield* readRefusal(route, response);
  return yield* readBody(route, response, (piece) => {
    const texts = piece === undefined ? decoder.flush() : decoder.feed(piece);
    if (Result.isFailure(texts)) return Result.fail(texts.failure);
    if (texts.success.length > 0) hear(texts.success.join(""));
    return piece === undefined || decoder.ended() ? decoder.draft() : undefined;
  });
});

/** One request and its streamed reply. Leaving the stream early drops the connection, which stops the model. */
export const exchange = (
  endpoint: Endpoint,
  request: ModelRequest,
  idleTimeoutMs: number,
): Stream.Stream<ModelEvent, ModelError> =>
  Stream.callback((queue) =>
    Clock.clockWith((clock) => {
      let heardAt = clock.currentTimeMillisUnsafe();
      const hear = (text: string): void => {
        heardAt = clock.currentTimeMillisUnsafe();
        if (text !== "") Queue.offerUnsafe(queue, { _tag: "TextDelta", text });
      };
      const silence: Effect.Effect<never, ModelError> = Effect.suspend(() => {
        const left = heardAt + idleTimeoutMs - clock.currentTimeMillisUnsafe();
        return left > 0
          ? Effect.andThen(Effect.sleep(left), silence)
          : modelError(endpoint.route, "Transient", `sent nothing for ${idleTimeoutMs / 1000} s`);
      });
      return Effect.raceFirst(fetchDraft(endpoint, request, hear), silence).pipe(
        Effect.flatMap((draft) => replyOf(endpoint, request, draft)),
        Effect.flatMap((reply) => Queue.offer(queue, reply)),
        Queue.into(queue),
      );
    }),
  );
