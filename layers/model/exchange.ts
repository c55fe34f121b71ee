import * as Effect from "effect/Effect";
import * as Predicate from "effect/Predicate";
import * as Stream from "effect/Stream";
import type { ModelError, ModelEvent, ModelReply, ModelRequest } from "../../services/Model.ts";
import type { ModelFacts } from "../../services/Policy.ts";
import { connectionError, modelError, refusalError, retryAfterMs } from "../../src/model/errors.ts";
import { replyDecoder } from "../../src/model/replyStream.ts";
import type { Route } from "../../src/model/route.ts";
import { type Draft, reasoningFormat, withUniqueIds } from "../../src/model/wire.ts";
import type { Client } from "./client.ts";
import { costOf } from "./facts.ts";

export interface Endpoint {
  readonly route: Route;
  readonly facts: ModelFacts;
  readonly client: Client;
}

const sendError = (route: Route, error: unknown): ModelError => {
  if (!Predicate.isObject(error) || typeof error.status !== "number" || !(error.headers instanceof Headers)) {
    return connectionError(route, error);
  }
  const { status, headers } = error;
  return refusalError(route, {
    status,
    body: error.error ?? String(error.message).replace(`${status} `, ""),
    retryAfterMs: retryAfterMs((name) => headers.get(name), Date.now()),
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

/** One request and its streamed reply. Leaving the stream early drops the connection, which stops the model. */
export const exchange = (
  endpoint: Endpoint,
  request: ModelRequest,
  idleTimeoutMs: number,
): Stream.Stream<ModelEvent, ModelError> =>
  Stream.suspend(() => {
    const { route, client } = endpoint;
    const decoder = replyDecoder(route, client.reader());
    const response = Effect.gen(function* () {
      const abort = new AbortController();
      yield* Effect.addFinalizer(() => Effect.sync(() => decoder.ended() || abort.abort()));
      const { body } = yield* Effect.tryPromise({
        try: () => client.send(client.write(request), abort.signal),
        catch: (error) => sendError(route, error),
      });
      return body === null
        ? Stream.empty
        : Stream.fromReadableStream<Uint8Array, ModelError>({
            evaluate: () => body,
            onError: () => modelError(route, "Transient", "dropped the connection before the reply was complete"),
          });
    });
    return Stream.unwrap(response).pipe(
      Stream.decodeText,
      Stream.mapEffect(decoder.feed),
      Stream.takeUntil(decoder.ended),
      // Comments that only keep the connection open are no sign of life.
      Stream.filter((events) => events.length > 0),
      Stream.timeoutOrElse({
        duration: idleTimeoutMs,
        orElse: () => Stream.fail(modelError(route, "Transient", `sent nothing for ${idleTimeoutMs / 1000} s`)),
      }),
      Stream.concat(Stream.fromEffect(decoder.flush)),
      Stream.map((texts): ModelEvent => ({ _tag: "TextDelta", text: texts.join("") })),
      Stream.filter((event) => event._tag !== "TextDelta" || event.text !== ""),
      Stream.concat(Stream.fromEffect(Effect.flatMap(decoder.draft, (draft) => replyOf(endpoint, request, draft)))),
    );
  });
