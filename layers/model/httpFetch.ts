import type { IncomingMessage, RequestOptions } from "node:http";

// A server may end its response a moment after its last event. Waiting for that keeps the connection.
const LINGER_MS = 500;

const bodyOf = (message: IncomingMessage): ReadableStream<Uint8Array> => {
  let wanted = true;
  return new ReadableStream({
    start: (controller) => {
      message.on("data", (bytes: Uint8Array) => wanted && controller.enqueue(bytes));
      message.on("end", () => wanted && controller.close());
      message.on("error", (error) => controller.error(error));
    },
    cancel: () => {
      wanted = false;
      if (!message.complete) setTimeout(() => message.complete || message.destroy(), LINGER_MS).unref();
    },
  });
};

const send = (url: URL, options: RequestOptions, body: string): Promise<IncomingMessage> =>
  new Promise((resolve, reject) => {
    // An `import` of these modules would also load everything that they export lazily.
    const { request } = process.getBuiltinModule(
      url.protocol === "https:" ? "node:https" : "node:http",
    ) as typeof import("node:http");
    let answered = false;
    const outgoing = request(url, options, (message) => {
      answered = true;
      resolve(message);
    });
    outgoing.on("error", (error: NodeJS.ErrnoException) => {
      // The server closed an idle connection just as it was taken up again.
      const isStale = !answered && outgoing.reusedSocket && (error.code === "ECONNRESET" || error.code === "EPIPE");
      if (isStale) resolve(send(url, options, body));
      else reject(error);
    });
    outgoing.end(body);
  });

/**
 * As much of `fetch` as the SDKs use, on Node's keep-alive agent, which starts and runs faster than the built-in one.
 * It follows no redirect, so a key goes to one host only.
 */
export const httpFetch = async (input: string | URL | Request, init: RequestInit = {}): Promise<Response> => {
  const headers = Object.fromEntries(init.headers instanceof Headers ? init.headers : new Headers(init.headers));
  const options = { method: init.method, headers, signal: init.signal ?? undefined };
  const message = await send(new URL(String(input)), options, String(init.body ?? ""));
  return new Response(bodyOf(message), {
    status: message.statusCode ?? 502,
    headers: Object.entries(message.headers).map(([name, value]): [string, string] => [name, String(value)]),
  });
};
