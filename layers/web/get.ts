import { lookup } from "node:dns/promises";
import * as http from "node:http";
import * as https from "node:https";
import { isIP, type LookupFunction } from "node:net";
import * as Effect from "effect/Effect";
import { WebError, type WebPage } from "../../services/Web.ts";
import { toText } from "../../src/text/bytes.ts";
import { MOUSE_VERSION } from "../../src/version.ts";
import { isPublicAddress } from "./address.ts";

/** The IP addresses of a host name. */
export type Resolver = (host: string) => Promise<ReadonlyArray<string>>;

export interface GetOptions {
  readonly allowPrivateHosts: ReadonlyArray<string>;
  readonly resolve: Resolver | undefined;
  readonly maxBytes: number;
}

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

const systemResolver: Resolver = async (host) => (await lookup(host, { all: true })).map(({ address }) => address);

const failed = (url: URL, error: unknown): WebError => {
  const { message, code } = error as NodeJS.ErrnoException;
  return new WebError({ reason: "Failed", message: `cannot fetch from ${url.host}: ${message || code}` });
};

const parseUrl = (text: string, base?: URL): Effect.Effect<URL, WebError> => {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  return url?.protocol === "http:" || url?.protocol === "https:"
    ? Effect.succeed(url)
    : Effect.fail(new WebError({ reason: "BadUrl", message: `${text} is not an http:// or https:// URL` }));
};

const bareHost = (host: string): string =>
  host
    .trim()
    .toLowerCase()
    .replace(/^\[(.*)\]$|\.$/, "$1");

const vettedAddresses = Effect.fnUntraced(function* (
  url: URL,
  { allowPrivateHosts, resolve = systemResolver }: GetOptions,
): Effect.fn.Return<ReadonlyArray<string>, WebError> {
  const host = bareHost(url.hostname);
  const addresses = isIP(host)
    ? [host]
    : yield* Effect.tryPromise({ try: () => resolve(host), catch: (error) => failed(url, error) });
  if (addresses.length === 0) return yield* failed(url, new Error("the name has no address"));
  const withPort = `${url.hostname}:${url.port || (url.protocol === "https:" ? 443 : 80)}`;
  const isAllowed = allowPrivateHosts.map(bareHost).some((allowed) => allowed === host || allowed === withPort);
  if (isAllowed || addresses.every(isPublicAddress)) return addresses;
  return yield* new WebError({
    reason: "PrivateAddress",
    message: `${host} has a loopback, private or link-local address. The user can allow it in the policy's allowPrivateHosts.`,
  });
});

// The socket gets the addresses that were vetted, so a second lookup cannot change the answer.
const pinnedTo =
  (addresses: ReadonlyArray<string>): LookupFunction =>
  (_host, { all }, done) => {
    const [first = ""] = addresses;
    const answer = all ? addresses.map((address) => ({ address, family: isIP(address) })) : first;
    process.nextTick(done, null, answer, isIP(first));
  };

const open = (url: URL, addresses: ReadonlyArray<string>, signal: AbortSignal): Promise<http.IncomingMessage> =>
  new Promise((resolve, reject) => {
    const headers = { "user-agent": `mouser/${MOUSE_VERSION}`, accept: "*/*", "accept-encoding": "identity" };
    // A shared agent could reuse a socket that was opened for another answer, or go through a proxy.
    const options = { agent: false, lookup: pinnedTo(addresses), headers, signal };
    (url.protocol === "https:" ? https : http).get(url, options, resolve).on("error", reject);
  });

const readStart = async (response: http.IncomingMessage, maxBytes: number): Promise<string> => {
  const parts: Array<Buffer> = [];
  let size = 0;
  for await (const part of response) {
    parts.push(part);
    size += part.length;
    if (size >= maxBytes) break;
  }
  return toText(Buffer.concat(parts, Math.min(size, maxBytes)));
};

const hop = (
  url: URL,
  addresses: ReadonlyArray<string>,
  maxBytes: number,
): Effect.Effect<WebPage | { location: string }, WebError> =>
  Effect.tryPromise({
    try: async (signal) => {
      const response = await open(url, addresses, signal);
      const { statusCode: status = 0, headers } = response;
      if (REDIRECTS.includes(status) && headers.location !== undefined) {
        response.destroy();
        return { location: headers.location };
      }
      return {
        url: url.href,
        status,
        contentType: headers["content-type"] ?? "",
        text: await readStart(response, maxBytes),
      };
    },
    catch: (error) => failed(url, error),
  });

/** Follows redirects by hand, so that every hop is vetted. */
export const get = Effect.fnUntraced(function* (
  address: string,
  options: GetOptions,
): Effect.fn.Return<WebPage, WebError> {
  let url = yield* parseUrl(address);
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const answer = yield* hop(url, yield* vettedAddresses(url, options), options.maxBytes);
    if (!("location" in answer)) return answer;
    url = yield* parseUrl(answer.location, url);
  }
  return yield* failed(url, new Error(`more than ${MAX_REDIRECTS} redirects`));
});
