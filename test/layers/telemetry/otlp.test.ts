import { text } from "node:stream/consumers";
import { describe, expect, it } from "@effect/vitest";
import { mouser } from "../../support/command.ts";
import { loopbackServer, modelServer } from "../../support/modelServer.ts";
import { scratch } from "../../support/scratch.ts";
import { KEY } from "../workspace/contract.ts";
import { scriptedAgent } from "../workspace/verdicts.ts";

const FILES = {
  ".mouse/policy.json": JSON.stringify({ verify: { checks: { unit: "true", "test -e zebra": "test -e zebra" } } }),
};

const collector = async () => {
  const posts = [];
  const { origin, close } = await loopbackServer(async (request, response) => {
    posts.push({ path: request.url, headers: request.headers, body: await text(request) });
    response.end("{}");
  });
  const spans = () => posts.flatMap(({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans);
  return { posts, spans, close, env: { OTEL_EXPORTER_OTLP_ENDPOINT: origin } };
};

const runWith = async (env) => {
  const agent = await scriptedAgent(["bash", { command: "touch zebra" }]);
  return mouser(scratch(FILES), ["run", "Make the zebra"], { env: { ...agent.env, ...env } });
};

describe("OTLP export", () => {
  it("sends one trace of the run, with no key, prompt or command in it", async () => {
    const { env, posts, spans } = await collector();
    expect((await runWith({ ...env, OTEL_EXPORTER_OTLP_HEADERS: "x-team=mice" })).exit).toBe(0);
    const own = spans().filter(({ name }) => name.startsWith("mouser."));
    expect(new Set(own.map(({ name }) => name))).toEqual(
      new Set(["run", "round", "check", "model", "tool"].map((name) => `mouser.${name}`)),
    );
    expect(new Set(own.map(({ traceId }) => traceId)).size).toBe(1);
    expect(own.flatMap(({ attributes }) => attributes.map(({ value }) => value.stringValue))).toEqual(
      expect.arrayContaining(["unit", "bash"]),
    );
    expect(posts[0]).toMatchObject({ path: "/v1/traces", headers: { "x-team": "mice" } });
    expect(JSON.stringify(posts)).not.toMatch(new RegExp(`zebra|${KEY}`));
  });

  it("marks a failure, and leaves out its message", async () => {
    const { env, posts, spans } = await collector();
    const model = await modelServer(() => ({ status: 400, error: "I will not make a zebra" }));
    expect((await runWith({ ...env, OPENAI_BASE_URL: model.url })).exit).toBe(1);
    expect(spans().find(({ name }) => name === "mouser.model").status).toEqual({ code: 2 });
    expect(JSON.stringify(posts)).not.toContain("zebra");
  });

  it("speaks protobuf when asked to", async () => {
    const { env, posts } = await collector();
    await runWith({ ...env, OTEL_EXPORTER_OTLP_PROTOCOL: "http/protobuf" });
    expect(posts[0].headers["content-type"]).toBe("application/x-protobuf");
    expect(posts.map(({ body }) => body).join()).toContain("mouser.run");
  });

  it("lets a run end well when the collector is down", async () => {
    const { env, close } = await collector();
    close();
    const { exit, stdout } = await runWith(env);
    expect(exit).toBe(0);
    for (const line of stdout.trim().split("\n")) expect(JSON.parse(line)).toHaveProperty("type");
  });

  it.each([
    ["OTEL_EXPORTER_OTLP_ENDPOINT", "not a URL"],
    ["OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"],
    ["OTEL_EXPORTER_OTLP_COMPRESSION", "zip"],
  ])("names a bad %s and goes on", async (name, value) => {
    const { env } = await collector();
    const { exit, stderr } = await mouser(scratch(), ["init"], { env: { ...env, [name]: value } });
    expect([exit, stderr]).toEqual([0, expect.stringContaining(`no spans are exported: ${name}`)]);
  });
});
