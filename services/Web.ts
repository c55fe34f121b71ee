import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";

export class WebError extends Schema.TaggedError<WebError>()("WebError", {
  reason: Schema.Literals(["BadUrl", "PrivateAddress", "Failed"]),
  message: Schema.String,
}) {}

export interface WebPage {
  /** The address after redirects. */
  readonly url: string;
  readonly status: number;
  readonly contentType: string;
  readonly text: string;
}

export interface WebService {
  /** Refuses loopback, private and link-local addresses at every hop, unless the host is allowed by name. */
  readonly get: (
    url: string,
    options: { readonly allowPrivateHosts: ReadonlyArray<string> },
  ) => Effect.Effect<WebPage, WebError>;
}

/** The public web, for the `fetch_url` tool. */
export class Web extends Context.Service<Web, WebService>()("mouser/Web") {}
