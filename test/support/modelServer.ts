import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "@effect/vitest";

/** Serves `handle` on a free loopback port until the test ends. */
export const loopbackServer = async (handle) => {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  const { port } = server.address() as { port: number };
  return { origin: `http://127.0.0.1:${port}`, port, server, close };
};

/** One chat-completions chunk. */
export const chunk = (delta, finish = null) => ({ choices: [{ index: 0, delta, finish_reason: finish }] });

const chunksOf = ({ text = "", calls = [], finish, usage = { prompt_tokens: 10, completion_tokens: 5 } }, n) => [
  chunk({ role: "assistant", content: text }),
  ...calls.map(([name, args], index) => {
    const call = { name, arguments: typeof args === "string" ? args : JSON.stringify(args) };
    return chunk({ tool_calls: [{ index, id: `call_${n}_${index}`, type: "function", function: call }] });
  }),
  chunk({}, finish ?? (calls.length > 0 ? "tool_calls" : "stop")),
  { choices: [], usage },
  "[DONE]",
];

const frame = (data) =>
  `${data.type ? `event: ${data.type}\n` : ""}data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`;

/**
 * A scripted provider that streams chat completions. `answer(body, n)`, with n from 1, returns one of:
 * - `{ text, calls: [[name, args]], finish, usage }`, each optional; string arguments are sent as they are
 * - `{ status, headers, error }`, where `error` is a message or the provider's error object
 * - `{ chunks, end }`, raw events followed by a clean close, a `"drop"` of the socket, or `"silence"`
 * - `{ hang: true }`
 */
export const modelServer = async (answer) => {
  const requests = [];
  const { origin, close } = await loopbackServer(async (request, response) => {
    const raw = await buffer(request).catch(() => undefined);
    if (raw === undefined) return;
    const body = JSON.parse(raw.toString() || "{}");
    const n = requests.push({ body, headers: request.headers, bytes: raw.length, path: request.url });
    const reply = await answer(body, n);
    if (reply.hang) return;
    if (reply.status) {
      const error = typeof reply.error === "object" ? reply.error : { message: reply.error ?? "scripted failure" };
      response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
      response.end(JSON.stringify({ error }));
      return;
    }
    const events = (reply.chunks ?? chunksOf(reply, n)).map(frame).join("");
    response.writeHead(200, { "content-type": "text/event-stream" });
    if (reply.end === undefined) response.end(events);
    else response.write(events, () => reply.end === "drop" && response.destroy());
  });
  return { url: `${origin}/v1`, requests, close };
};
