import * as Redacted from "effect/Redacted";
import { OpenAI } from "openai/client";
import { APIError } from "openai/core/error";
import { openaiReplyReader } from "../../src/model/openaiReply.ts";
import { openaiRequestWriter } from "../../src/model/openaiRequest.ts";
import type { Route } from "../../src/model/route.ts";
import { headersFor, type MakeClient, NO_KEY, SDK_OPTIONS } from "./client.ts";
import { httpFetch } from "./httpFetch.ts";

/** Takes nothing from this process's environment, whose settings may be meant for another host. */
class SealedOpenAI extends OpenAI {
  constructor(route: Route) {
    super({
      ...SDK_OPTIONS,
      fetch: httpFetch,
      baseURL: route.baseUrl,
      apiKey: route.key ? Redacted.value(route.key) : NO_KEY,
      adminAPIKey: null,
      organization: null,
      project: null,
      webhookSecret: null,
    });
    // No option turns OPENAI_CUSTOM_HEADERS off.
    this._options.defaultHeaders = undefined;
  }

  // The SDK keeps only the body's `error` field, which many compatible servers do not use.
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return new APIError(status, body, text, headers);
  }
}

export const makeClient: MakeClient = (route, maxOutputTokens) => {
  const sdk = new SealedOpenAI(route);
  const headers = headersFor(route);
  return {
    write: openaiRequestWriter(route, maxOutputTokens),
    send: (body, signal) => sdk.post("/chat/completions", { body, headers, signal, stream: true }).asResponse(),
    reader: openaiReplyReader,
  };
};
