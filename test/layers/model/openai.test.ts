import { describe, expect, it } from "@effect/vitest";
import { chunk } from "../../support/modelServer.ts";
import { KEY, provider, resultsOf, TASK } from "./ask.ts";

const piece = (name, args, more = {}) => ({ ...more, function: { name, arguments: args } });
const calling = (...pieces) => ({
  chunks: [...pieces.map((p) => chunk({ tool_calls: [p] })), chunk({}, "stop"), "[DONE]"],
});

it("streams text, then one reply", async () => {
  const model = await provider({ text: "Hello ✓" });
  expect(await model.events()).toEqual([
    { _tag: "TextDelta", text: "Hello ✓" },
    {
      _tag: "Reply",
      message: { role: "assistant", text: "Hello ✓", calls: [] },
      tokens: { input: 10, output: 5, cacheRead: 0, cacheWrite: 0, cost: 0 },
      truncated: false,
    },
  ]);
  expect(model.requests).toMatchObject([{ path: "/v1/chat/completions", headers: { authorization: `Bearer ${KEY}` } }]);
  expect(model.requests[0].body).toEqual({
    model: "m",
    stream: true,
    stream_options: { include_usage: true },
    tools: [
      { type: "function", function: { name: "bash", description: "Runs a command.", parameters: { type: "object" } } },
    ],
    messages: [
      { role: "system", content: "Be brief." },
      { role: "user", content: "Fix it." },
    ],
  });
});

describe("calls", () => {
  const [A, B] = ['{"a":1}', '{"b":2}'];
  it.each([
    [
      "interleaved",
      [
        piece("f", '{"a"', { index: 0, id: "x" }),
        piece("f", '{"b"', { index: 1, id: "y" }),
        piece(null, ":1}", { index: 0 }),
        piece(null, ":2}", { index: 1 }),
      ],
    ],
    ["with no index", [piece("f", '{"a"', { id: "x" }), piece(null, ":1}"), piece("f", B, { id: "y" })]],
    [
      "with a shared index",
      [piece("f", A, { index: 0, id: "x" }), piece("f", "", { index: 0, id: "y" }), piece("", B, { index: 0 })],
    ],
    ["with no index and no id", [piece("f", A), piece("f", ""), piece(null, B)]],
    ["with one id", [piece("f", A, { index: 0, id: "x" }), piece("f", B, { index: 1, id: "x" })]],
    [
      "with one id and one index",
      [piece("f", A, { index: 0, id: "x" }), piece("f", "", { index: 0, id: "x" }), piece(null, B, { index: 0 })],
    ],
    [
      "that repeat name and id in every piece",
      [
        piece("f", '{"a"', { index: 0, id: "x" }),
        piece("f", ":1}", { index: 0, id: "x" }),
        piece("f", "", { index: 0, id: "x" }),
        piece("f", B, { index: 1, id: "y" }),
      ],
    ],
    [
      "with a new id on every piece",
      [
        piece("f", '{"a"', { index: 0, id: "x" }),
        piece(null, ":1}", { index: 0, id: "z" }),
        piece("f", B, { index: 1, id: "y" }),
      ],
    ],
    ["whose arguments are objects", [piece("f", { a: 1 }, { id: "x" }), piece("f", { b: 2 }, { id: "y" })]],
  ])("keeps apart two calls %s", async (_, pieces) => {
    const { calls } = (await (await provider(calling(...pieces))).reply()).message;
    expect(calls.map((call) => [call.name, call.arguments])).toEqual([
      ["f", A],
      ["f", B],
    ]);
    expect(new Set(calls.map((call) => call.id).filter(Boolean)).size).toBe(2);
  });

  it("replaces an id that an earlier step used, and fills in missing arguments", async () => {
    const model = await provider(calling(piece("f", "", { index: 0, id: "call_0" })));
    const first = (await model.reply()).message;
    const second = (await model.reply([TASK, first, ...resultsOf(first)])).message;
    expect(first.calls).toEqual([{ id: "call_0", name: "f", arguments: "{}" }]);
    expect(second.calls[0].id).not.toBe("call_0");
  });

  it("marks a reply that hit the output limit", async () => {
    const reply = await (await provider({ calls: [["f", '{"a']], finish: "length" })).reply();
    expect(reply).toMatchObject({ truncated: true, message: { calls: [{ arguments: '{"a' }] } });
  });
});

describe("history", () => {
  const sentBack = async (deltas, options = {}, more = {}) => {
    const call = chunk({ tool_calls: [piece("f", "{}", { index: 0, id: "x" })] }, "tool_calls");
    const model = await provider({ chunks: [...deltas.map((delta) => chunk(delta)), call] }, options);
    const saved = JSON.parse(JSON.stringify((await model.reply()).message));
    await model.reply([TASK, saved, ...resultsOf(saved)], more);
    return model.requests[1].body.messages.at(-2);
  };

  it.each(["reasoning_content", "reasoning"])("returns %s", async (field) => {
    expect((await sentBack([{ [field]: "Let me " }, { [field]: "think." }]))[field]).toBe("Let me think.");
  });

  it("returns reasoning_details as whole blocks", async () => {
    const text = { type: "reasoning.text", index: 0 };
    const sealed = { type: "reasoning.encrypted", data: "abc", index: 1 };
    const pieces = [{ ...text, text: "a", signature: "" }, { ...text, text: "b" }, { ...text, signature: "s" }, sealed];
    const message = await sentBack(pieces.map((detail) => ({ reasoning_details: [detail] })));
    expect(message.reasoning_details).toEqual([{ ...text, text: "ab", signature: "s" }, sealed]);
  });

  it("returns the signature on a call", async () => {
    const extra_content = { google: { thought_signature: "s" } };
    const message = await sentBack([{ tool_calls: [piece("f", "", { index: 0, id: "x", extra_content })] }]);
    expect(message.tool_calls).toMatchObject([{ id: "x", extra_content }]);
  });

  it("keeps reasoning from another model, and from Groq", async () => {
    expect(await sentBack([{ reasoning: "hm" }], {}, { model: "openai/other" })).not.toHaveProperty("reasoning");
    expect(await sentBack([{ reasoning: "hm" }], { model: "groq/m" })).not.toHaveProperty("reasoning");
  });

  it("mends what providers would reject", async () => {
    const model = await provider({ text: "ok" });
    await model.reply(
      [
        { role: "user", text: "half \ud83d, whole 😀" },
        { role: "assistant", text: "", calls: [{ id: "x", name: "a tool!", arguments: '{"path": ' }] },
        { role: "tool", callId: "x", text: "", ok: true },
        { role: "assistant", text: " ", calls: [] },
      ],
      { tools: [], system: "" },
    );
    expect(model.requests[0].body).not.toHaveProperty("tools");
    expect(model.requests[0].body.messages).toEqual([
      { role: "user", content: "half \ufffd, whole 😀" },
      {
        role: "assistant",
        content: null,
        tool_calls: [{ id: "x", type: "function", function: { name: "a_tool_", arguments: "{}" } }],
      },
      { role: "tool", tool_call_id: "x", content: "(empty)" },
      { role: "assistant", content: "(empty)" },
    ]);
  });

  it.each(["openai/m", "openrouter/anthropic/claude"])("only extends the last request to %s", async (name) => {
    const model = await provider({ calls: [["bash", { command: "ls" }]] }, { model: name });
    const history = [TASK];
    for (let step = 0; step < 3; step++) {
      const { message } = await model.reply(history);
      history.push(message, ...resultsOf(message));
    }
    const [, second, third] = model.requests.map(({ body }) => JSON.stringify(body));
    expect(third.startsWith(second.slice(0, -2))).toBe(true);
    expect("cache_control" in model.requests[0].body).toBe(name !== "openai/m");
  });
});

describe("usage", () => {
  const usage = {
    prompt_tokens: 100,
    completion_tokens: 7,
    prompt_tokens_details: { cached_tokens: 60, cache_write_tokens: 30 },
  };

  it("leaves cached tokens out of the input, and takes the provider's cost", async () => {
    const { tokens } = await (await provider({ text: "ok", usage: { ...usage, cost: 0.25 } })).reply();
    expect(tokens).toEqual({ input: 10, output: 7, cacheRead: 60, cacheWrite: 30, cost: 0.25 });
  });

  it("follows the policy's facts", async () => {
    const modelFacts = { "openai/m": { maxOutputTokens: 99, price: { input: 2, output: 10, cacheRead: 1 } } };
    const model = await provider({ text: "ok", usage }, { modelFacts });
    expect((await model.reply()).tokens.cost).toBeCloseTo((10 * 2 + 7 * 10 + 60 + 30 * 2) / 1e6, 12);
    expect(model.requests[0].body.max_tokens).toBe(99);
  });
});
