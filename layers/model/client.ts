import type { Route } from "../../src/model/route.ts";
import type { ReplyReader, RequestWriter } from "../../src/model/wire.ts";

/** One provider's protocol. */
export interface Client {
  readonly write: RequestWriter;
  /** Rejects with the SDK's error, which has `status`, `headers` and the body as `error` if the provider answered. */
  readonly send: (body: string, signal: AbortSignal) => Promise<Response>;
  readonly reader: () => ReplyReader;
}

export type MakeClient = (route: Route, maxOutputTokens: number | undefined) => Client;

/** Retries and timeouts are Mouser's, and an SDK's log would print prompts. */
export const SDK_OPTIONS = { maxRetries: 0, timeout: 2 ** 31 - 1, logLevel: "off" } as const;

/** The SDKs demand a key. For an endpoint that has none they get this one, and its header is removed. */
export const NO_KEY = "none";

export const headersFor = (route: Route): Record<string, string | null> => ({
  "content-type": "application/json",
  ...(route.key === undefined && { authorization: null }),
});
