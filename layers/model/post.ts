import type { IncomingMessage, RequestOptions } from "node:http";

/** Loads Node's client for an address. An `import` would also load all that the module exports lazily. */
export const clientFor = (url: URL): typeof import("node:http") =>
  process.getBuiltinModule(url.protocol === "https:" ? "node:https" : "node:http") as typeof import("node:http");

/** A POST on Node's keep-alive agent, which starts and runs faster than `fetch`. It follows no redirect. */
export const post = (url: URL, options: RequestOptions, body: string): Promise<IncomingMessage> =>
  new Promise((resolve, reject) => {
    const { request } = clientFor(url);
    let answered = false;
    const outgoing = request(url, { ...options, method: "POST" }, (response) => {
      answered = true;
      resolve(response.setEncoding("utf8"));
    });
    outgoing.on("error", (error: NodeJS.ErrnoException) => {
      // The server closed an idle connection just as it was taken up again.
      const isStale = !answered && outgoing.reusedSocket && (error.code === "ECONNRESET" || error.code === "EPIPE");
      if (isStale) resolve(post(url, options, body));
      else reject(error);
    });
    outgoing.end(body);
  });
