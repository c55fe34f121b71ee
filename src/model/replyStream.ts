import * as Sse from "effect/encoding/Sse";
import * as Option from "effect/Option";
import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import type { ModelError } from "../../services/Model.ts";
import { modelError, refusalError } from "./errors.ts";
import type { Route } from "./route.ts";
import { type Draft, parseJson, type ReplyReader } from "./wire.ts";

export interface ReplyDecoder {
  /** Takes the next piece of the response, and gives the text that each event in it adds. */
  readonly feed: (piece: string) => Result.Result<ReadonlyArray<string>, ModelError>;
  /** Whether the provider has marked the end, so that there is no need to wait for the connection. */
  readonly ended: () => boolean;
  /** Takes what is left once the response is over. */
  readonly flush: () => Result.Result<ReadonlyArray<string>, ModelError>;
  /** Fails unless the reply is whole. */
  readonly draft: () => Result.Result<Draft, ModelError>;
}

/** Decodes the server-sent events of one response. */
export const replyDecoder = (route: Route, reader: ReplyReader): ReplyDecoder => {
  const pending: Array<string> = [];
  let ended = false;
  // The response is kept until it proves to be a stream: it may be one JSON document, or a web page.
  let document: string | undefined = "";
  const parser = Sse.makeParser((event) => {
    document = undefined;
    if (event._tag === "Event" && event.data.trim() !== "") pending.push(event.data);
  });
  const broken = (what: string): ModelError => modelError(route, "Transient", what);

  const readPending = (): Result.Result<ReadonlyArray<string>, ModelError> => {
    const texts: Array<string> = [];
    for (const data of pending.splice(0)) {
      ended ||= data.startsWith("[DONE]");
      if (ended) break;
      const event = Option.getOrUndefined(parseJson(data));
      if (!Predicate.isObject(event)) return Result.fail(broken(`sent a broken event: ${data}`));
      if (event.error) return Result.fail(refusalError(route, { body: event }));
      try {
        texts.push(reader.read(event));
      } catch (error) {
        return Result.fail(broken(`sent an event of an unknown shape: ${error}`));
      }
      ended = event.type === "message_stop";
    }
    return Result.succeed(texts);
  };

  const feed: ReplyDecoder["feed"] = (piece) => {
    if (document !== undefined) document += piece;
    const tooLarge = parser.feed(piece);
    return tooLarge ? Result.fail(modelError(route, "Rejected", `sent too much: ${tooLarge.message}`)) : readPending();
  };

  return {
    feed,
    ended: () => ended,
    flush: () => {
      const rest = document?.trim() ?? "";
      if (rest.startsWith("<")) return Result.fail(modelError(route, "ModelRoute", "answered with a web page"));
      if (rest.startsWith("{")) pending.push(rest);
      return feed("\n\n");
    },
    draft: () => {
      const draft = reader.draft(ended);
      if (draft === undefined) return Result.fail(broken("ended its stream before the reply was complete"));
      if (draft.stop === "failed") return Result.fail(broken("gave up part-way through the reply"));
      if (draft.stop === "filtered")
        return Result.fail(modelError(route, "Rejected", "withheld the reply under its content policy"));
      return Result.succeed(draft);
    },
  };
};
