import { BaseAnthropic } from "@anthropic-ai/sdk/client";
import * as Redacted from "effect/Redacted";
import { anthropicReplyReader } from "../../src/model/anthropicReply.ts";
import { anthropicRequestWriter } from "../../src/model/anthropicRequest.ts";
import { ANTHROPIC } from "../../src/model/providers.ts";
import type { Route } from "../../src/model/route.ts";
import { headersFor, type MakeClient, NO_KEY, SDK_OPTIONS } from "./client.ts";
import { httpFetch } from "./httpFetch.ts";

/** Takes nothing from this process's environment or the SDK's profiles, which may be meant for another host. */
class SealedAnthropic extends BaseAnthropic {
  declare private readonly _options: { defaultHeaders: unknown };

  constructor(route: Route) {
    super({
      ...SDK_OPTIONS,
      fetch: httpFetch,
      baseURL: route.baseUrl.replace(/\/v1(?:\/messages)?$/, ""),
      apiKey: route.key ? Redacted.value(route.key) : NO_KEY,
      webhookKey: null,
      streamIdleTimeout: null,
      openTelemetry: false,
    });
    // No option turns ANTHROPIC_CUSTOM_HEADERS off.
    this._options.defaultHeaders = undefined;
  }
}

export const makeClient: MakeClient = (route, maxOutputTokens) => {
  const sdk = new SealedAnthropic(route);
  // The SDK sends a bearer token, and gateways may know only the older header.
  const gatewayKey = route.key && route.baseUrl !== ANTHROPIC.baseUrl && { "x-api-key": Redacted.value(route.key) };
  const headers = { ...headersFor(route), ...gatewayKey };
  return {
    write: anthropicRequestWriter(route, maxOutputTokens),
    send: (body, signal) => sdk.post("/v1/messages", { body, headers, signal, stream: true }).asResponse(),
    reader: anthropicReplyReader,
  };
};
