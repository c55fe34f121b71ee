import * as Redacted from "effect/Redacted";
import { anthropicReplyReader } from "../../src/model/anthropicReply.ts";
import { anthropicRequestWriter } from "../../src/model/anthropicRequest.ts";
import { openaiReplyReader } from "../../src/model/openaiReply.ts";
import { openaiRequestWriter } from "../../src/model/openaiRequest.ts";
import type { RequestWriter } from "../../src/model/requestBody.ts";
import type { Route } from "../../src/model/route.ts";
import type { ReplyReader } from "../../src/model/wire.ts";
import { MOUSE_VERSION } from "../../src/version.ts";

/** One provider's protocol. */
export interface Client {
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly write: RequestWriter;
  readonly reader: () => ReplyReader;
}

export const makeClient = (route: Route, maxOutputTokens: number | undefined): Client => {
  const key = route.key && Redacted.value(route.key);
  const headers = { "content-type": "application/json", "user-agent": `mouser/${MOUSE_VERSION}` };
  return route.wire === "anthropic"
    ? {
        url: new URL(`${route.baseUrl.replace(/\/v1(?:\/messages)?$/, "")}/v1/messages`),
        headers: { ...headers, "anthropic-version": "2023-06-01", ...(key && { "x-api-key": key }) },
        write: anthropicRequestWriter(route, maxOutputTokens),
        reader: anthropicReplyReader,
      }
    : {
        url: new URL(`${route.baseUrl}/chat/completions`),
        headers: { ...headers, ...(key && { authorization: `Bearer ${key}` }) },
        write: openaiRequestWriter(route, maxOutputTokens),
        reader: openaiReplyReader,
      };
};
