import type { IncomingMessage } from "node:http";
import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Queue from "effect/Queue";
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

const bodyOf = (route: Route, response: IncomingMessage): Stream.Stream<string, ModelError> =>
  Stream.callback<string, ModelError>((queue) =>
    Effect.sync(() => {
      const dropped = (): ModelError =>
        modelError(route, "Transient", "dropped the connection before the reply was complete");
      response.on("data", (text: string) => Queue.offerUnsafe(queue, text));
      response.on("end", () => Queue.endUnsafe(queue));
      response.on("error", () => Queue.failCauseUnsafe(queue, Cause.fail(dropped())));
      if (response.destroyed) Queue.failCauseUnsafe(queue, Cause.fail(dropped()));
    }),
  );

const refusalOf = (route: Route, { statusCode: status, headers }: IncomingMessage, text: string): ModelError =>
  refusalError(route, {
    status,
    body: Option.getOrElse(parseJson(text), () => text),
    retryAfterMs: retryAfterMs((name) => headers[name]?.toString() ?? null, Date.now()),
  });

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
      const answer = yield* Effect.tryPromise({
        try: (signal) => post(client.url, { headers: client.headers, signal }, client.write(request)),
        catch: (error) => connectionError(route, error),
      });
      yield* Effect.addFinalizer(() =>
        Effect.sync(() => {
          if (answer.complete) return;
          if (decoder.ended()) setTimeout(() => answer.complete || answer.destroy(), LINGER_MS).unref();
          else answer.destroy();
        }),
      );
      const body = bodyOf(route, answer);
      return (answer.statusCode ?? 0) < 300 ? body : yield* refusalOf(route, answer, yield* Stream.mkString(body));
    });
    return Stream.unwrap(response).pipe(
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
