import type { IncomingMessage } from "node:http";
import * as Effect from "effect/Effect";
import type { RequestBody } from "../../src/model/requestBody.ts";

/** Loads Node's client for an address. An `import` would also load all that the module exports lazily. */
export const clientFor = (url: URL): typeof import("node:http") =>
  process.getBuiltinModule(url.protocol === "https:" ? "node:https" : "node:http") as typeof import("node:http");

/** A POST on Node's keep-alive agent, which starts and runs faster than `fetch`. It follows no redirect. */
export const post = (
  url: URL,
  headers: Readonly<Record<string, string>>,
  body: RequestBody,
): Effect.Effect<IncomingMessage, Error> =>
  Effect.callback((resume) => {
    const length = body.reduce((sum, part) => sum + part.length, 0);
    const outgoing = clientFor(url).request(url, { method: "POST", headers: { ...headers, "content-length": length } });
    outgoing.on("response", (response) => resume(Effect.succeed(response.setEncoding("utf8"))));
    outgoing.on("error", (error: NodeJS.ErrnoException) => {
      // The server closed an idle connection just as it was taken up again.
      const isStale = outgoing.reusedSocket && (error.code === "ECONNRESET" || error.code === "EPIPE");
      resume(isStale ? post(url, headers, body) : Effect.fail(error));
    });
    for (const part of body) outgoing.write(part);
    outgoing.end();
    return Effect.sync(() => void outgoing.destroy());
  });
