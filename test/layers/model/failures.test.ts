import { once } from "node:events";
import { describe, expect, it, onTestFinished, vi } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { chunk, loopbackServer, modelServer } from "../../support/modelServer.ts";
import { KEY, provider } from "./ask.ts";

describe.each(["openai", "anthropic"])("%s", (name) => {
  const model = `${name}/m`;
  const errorOf = async (answer, options = {}) => (await provider(answer, { model, ...options })).error();

  it.each([
    [401, "try again with another key", "Auth"],
    [403, "forbidden", "Auth"],
    [402, "pay", "Quota"],
    [429, { code: "insufficient_quota", message: "no" }, "Quota"],
    [429, { message: "no", details: { error_code: "enforced_spend_limit_reached" } }, "Quota"],
    [400, "Your credit balance is too low", "Quota"],
    [429, "Rate limit reached; reduce the length of your messages", "Transient"],
    [500, "oops", "Transient"],
    [529, "Overloaded", "Transient"],
    [404, "nothing here", "ModelRoute"],
    [400, "The model `m` does not exist", "ModelRoute"],
    [400, { code: "context_length_exceeded", message: "no" }, "ContextOverflow"],
    [400, "prompt is too long: 210000 tokens > 200000 maximum", "ContextOverflow"],
    [413, "big", "ContextOverflow"],
    [400, "timeout must be a number; retry", "Rejected"],
  ])("takes %i %j for %s, after one request", async (status, error, reason) => {
    const server = await provider({ status, error }, { model });
    expect(await server.error()).toMatchObject({
      reason,
      message: expect.stringMatching(`^${name} at 127.* ${status}: `),
    });
    expect(server.requests).toHaveLength(1);
  });

  it("names the key's variable and never the key", async () => {
    const error = await errorOf({ status: 401, error: `Bad key \x1b[31m${KEY}` });
    expect(error.message).toMatch(new RegExp(`401: Bad key \\[redacted\\]\\. Check ${name.toUpperCase()}_API_KEY\\.$`));
  });

  it("reads Retry-After in each form", async () => {
    const waitFor = async (headers) => (await errorOf({ status: 429, headers })).retryAfterMs;
    expect(await waitFor({ "retry-after": "1.5" })).toBe(1500);
    expect(await waitFor({ "retry-after": "2", "retry-after-ms": "1200" })).toBe(1200);
    expect(await waitFor({ "retry-after": new Date(Date.now() + 3_600_000).toUTCString() })).toBeGreaterThan(3_500_000);
    expect(await waitFor({ "retry-after": new Date(0).toUTCString() })).toBe(0);
    expect(await waitFor({ "retry-after": "soon" })).toBeUndefined();
  });

  it("follows no redirect", async () => {
    const other = await modelServer(() => ({ text: "hi" }));
    const error = await errorOf({ status: 307, headers: { location: `${other.url}/chat/completions` } });
    expect([error.reason, other.requests]).toEqual(["ModelRoute", []]);
  });

  it.each([
    ["dropped", { chunks: [chunk({ content: "ha" })], end: "drop" }, "dropped the connection"],
    ["closed early", { chunks: [chunk({ content: "ha" })] }, "before the reply was complete"],
    ["empty", { chunks: ["[DONE]"] }, "before the reply was complete"],
    ["garbled", { chunks: ["{oops"] }, "broken event"],
    [
      "ended by an error",
      { chunks: [{ type: "error", error: { type: "overloaded_error", message: "Busy" } }] },
      "Busy",
    ],
  ])("takes a stream that is %s for a passing fault", async (_, answer, words) => {
    expect(await errorOf(answer)).toMatchObject({ reason: "Transient", message: expect.stringContaining(words) });
  });

  it.each([{ hang: true }, { chunks: [chunk({ content: "ha" })], end: "silence" }])(
    "notices silence: %j",
    async (answer) => {
      expect((await errorOf(answer, { idleTimeoutMs: 100 })).message).toContain("sent nothing for 0.1 s");
    },
  );

  it("takes no setting from the process's environment", async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    for (const suffix of ["ORG_ID", "PROJECT_ID", "ADMIN_KEY", "AUTH_TOKEN", "API_KEY"])
      vi.stubEnv(`${name.toUpperCase()}_${suffix}`, "leak");
    vi.stubEnv(`${name.toUpperCase()}_CUSTOM_HEADERS`, "X-Secret: leak");
    for (const key of [KEY, ""]) {
      const server = await provider({ status: 500 }, { model, env: { [`${name.toUpperCase()}_API_KEY`]: key } });
      await server.error();
      expect(JSON.stringify(server.requests)).not.toContain("leak");
      const { headers } = server.requests[0];
      expect(headers["x-api-key"] ?? headers.authorization?.replace("Bearer ", "")).toBe(key || undefined);
    }
  });
});

const behind = async (handle) => {
  const { origin, server, close } = await loopbackServer((request, response) =>
    request.resume().on("end", () => handle(response)),
  );
  return { ...(await provider({}, { env: { OPENAI_BASE_URL: origin } })), server, close };
};
const event = (data) => `data: ${JSON.stringify(data)}\n\n`;

it.each([
  [
    400,
    '{"object":"error","message":"maximum context length is 10"}',
    "ContextOverflow",
    "maximum context length is 10",
  ],
  [502, "Bad Gateway", "Transient", "502: Bad Gateway"],
  [200, "<html>Sign in</html>", "ModelRoute", "web page"],
  [200, '{"error":{"code":401,"message":"who?"}}', "Auth", "who?"],
  [200, event(chunk({}, "content_filter")), "Rejected", "content policy"],
])("explains %i %s", async (status, body, reason, words) => {
  const model = await behind((response) => response.writeHead(status).end(body));
  expect(await model.error()).toMatchObject({ reason, message: expect.stringContaining(words) });
});

it("explains a connection that is reset", async () => {
  const model = await behind((response) => response.destroy());
  expect(await model.error()).toMatchObject({
    reason: "Transient",
    message: expect.stringContaining("could not be reached"),
  });
});

it("accepts a reply that is not streamed, and one that ends with [DONE] on an open connection", async () => {
  const whole = JSON.stringify({ choices: [{ message: { content: "hi" }, finish_reason: "stop" }] });
  expect((await (await behind((response) => response.end(whole))).reply()).message.text).toBe("hi");
  const open = await provider({ chunks: [chunk({ content: "hi" }), "[DONE]"], end: "silence" });
  expect((await open.reply()).message.text).toBe("hi");
});

it("drops the connection when the reader leaves", async () => {
  let closed;
  const model = await behind((response) => {
    closed = once(response, "close");
    response.write(event(chunk({ content: "a" })));
  });
  expect(await Effect.runPromise(Stream.runCollect(Stream.take(model.stream(), 1)))).toEqual([
    { _tag: "TextDelta", text: "a" },
  ]);
  await closed;
});

it("keeps one connection, and opens another if the server has closed it", async () => {
  const model = await behind((response) => response.end(`${event(chunk({ content: "a" }, "stop"))}data: [DONE]\n\n`));
  let connections = 0;
  model.server.on("connection", () => connections++);
  for (let step = 0; step < 3; step++) await model.reply();
  expect(connections).toBe(1);
  model.server.closeAllConnections();
  expect((await model.reply()).message.text).toBe("a");
});
