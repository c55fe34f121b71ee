import { expect, it } from "@effect/vitest";
import { KEY, provider, resultsOf, TASK } from "./ask.ts";

const model = "anthropic/claude-sonnet-4-5";
const CACHE = { type: "ephemeral" };

const streamOf = (blocks, stop_reason = "tool_use") => ({
  chunks: [
    {
      type: "message_start",
      message: {
        usage: { input_tokens: 3, output_tokens: 1, cache_read_input_tokens: 50, cache_creation_input_tokens: 20 },
      },
    },
    { type: "ping" },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 9, input_tokens: null } },
    { type: "message_stop" },
  ],
});

const thinking = [
  { type: "thinking", thinking: "", signature: "" },
  { type: "thinking_delta", thinking: "Hm." },
];
const STEP = streamOf([
  [...thinking, { type: "signature_delta", signature: "sig" }],
  [
    { type: "text", text: "" },
    { type: "text_delta", text: "Looking." },
  ],
  [
    { type: "tool_use", id: "t1", name: "bash", input: {} },
    ...['{"command"', ':"ls"}'].map((partial_json) => ({ type: "input_json_delta", partial_json })),
  ],
  [{ type: "redacted_thinking", data: "sealed" }],
  [
    { type: "tool_use", id: "t2", name: "git_status", input: {} },
    { type: "input_json_delta", partial_json: "" },
  ],
]);

it("reads text, calls and usage, and asks for caching", async () => {
  const server = await provider(STEP, { model });
  expect(await server.events()).toMatchObject([
    { _tag: "TextDelta", text: "Looking." },
    {
      message: {
        text: "Looking.",
        calls: [
          { id: "t1", name: "bash", arguments: '{"command":"ls"}' },
          { id: "t2", arguments: "{}" },
        ],
      },
      tokens: { input: 3, output: 9, cacheRead: 50, cacheWrite: 20 },
      truncated: false,
    },
  ]);
  const [{ path, headers, body }] = server.requests;
  expect([path, headers["x-api-key"], headers["anthropic-version"]]).toEqual(["/v1/messages", KEY, expect.any(String)]);
  expect(body).toEqual({
    model: "claude-sonnet-4-5",
    stream: true,
    max_tokens: 32_000,
    cache_control: CACHE,
    tools: [{ name: "bash", description: "Runs a command.", input_schema: { type: "object" } }],
    system: [{ type: "text", text: "Be brief.", cache_control: CACHE }],
    messages: [{ role: "user", content: [{ type: "text", text: "Fix it." }] }],
  });
});

it("returns thinking blocks in their places, and a step's results in one turn", async () => {
  const server = await provider(STEP, { model });
  const saved = JSON.parse(JSON.stringify((await server.reply()).message));
  await server.reply([TASK, saved, ...resultsOf(saved), { role: "user", text: "Go on." }]);
  const [task, assistant, results] = server.requests[1].body.messages;
  expect(task).toEqual(server.requests[0].body.messages[0]);
  expect(assistant.content).toEqual([
    { type: "thinking", thinking: "Hm.", signature: "sig" },
    { type: "text", text: "Looking." },
    { type: "tool_use", id: "t1", name: "bash", input: { command: "ls" } },
    { type: "redacted_thinking", data: "sealed" },
    { type: "tool_use", id: "t2", name: "git_status", input: {} },
  ]);
  expect(results).toMatchObject({
    role: "user",
    content: [{ tool_use_id: "t1", is_error: false }, { tool_use_id: "t2" }, { text: "Go on." }],
  });
});

it("drops a thought that the output limit cut", async () => {
  const reply = await (await provider(streamOf([thinking], "max_tokens"), { model })).reply();
  expect([reply.truncated, reply.message]).toEqual([true, { role: "assistant", text: "", calls: [] }]);
});

it("mends another provider's history", async () => {
  const server = await provider(STEP, { model });
  const id = "functions.bash:0";
  await server.reply([
    TASK,
    {
      role: "assistant",
      text: "\n",
      calls: [{ id, name: "bash", arguments: "[1]" }],
      reasoning: { format: "other", data: [] },
    },
    { role: "tool", callId: id, text: "", ok: false },
    { role: "assistant", text: "", calls: [] },
    TASK,
  ]);
  const [, [use], [result], empty] = server.requests[0].body.messages.map(({ content }) => content);
  expect(use).toEqual({ type: "tool_use", id: expect.stringMatching(/^[\w-]+$/), name: "bash", input: {} });
  expect(result).toEqual({ type: "tool_result", tool_use_id: use.id, content: "(empty)", is_error: true });
  expect(empty).toEqual([{ type: "text", text: "(empty)" }]);
});
