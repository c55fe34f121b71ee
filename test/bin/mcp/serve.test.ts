import * as fs from "node:fs";
import { expect, it, onTestFinished } from "@effect/vitest";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { BEND, DOUBLER, REPAIR } from "../../support/agents.ts";
import { BIN, mouser } from "../../support/command.ts";
import { startTelegram, teaMenu } from "../../support/mtproto.ts";
import { scratch } from "../../support/scratch.ts";

const QUICK = { settleMs: 150, timeoutMs: 10_000 };
const PROBES = [
  { id: "draw", send: "draw", confirm: true, note: "private", expect: { minButtons: 1 } },
  { id: "flow", send: "menu", steps: [{ press: "Green" }, { send: "after" }] },
];

const start = async (variables = {}) => {
  const server = await startTelegram(teaMenu);
  const folder = scratch({ "probes.json": JSON.stringify(PROBES) }, { git: false });
  const client = new Client({ name: "test", version: "0" });
  const env = { ...folder.env, ...server.env, ...variables };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [BIN, "mcp", "serve"], cwd: folder.root, env }),
  );
  onTestFinished(() => client.close());
  const call = async (name, input = {}, options = {}) => {
    const { content, isError = false } = await client.callTool({ name, arguments: input }, undefined, options);
    expect(content).toHaveLength(1);
    return { isError, text: content[0].text };
  };
  return { server, folder, client, call, json: async (...args) => JSON.parse((await call(...args)).text) };
};

it("lists the bot tools with their arguments", async () => {
  const { tools } = await (await start()).client.listTools();
  expect(
    Object.fromEntries(tools.map((tool) => [tool.name, Object.keys(tool.inputSchema.properties).join(" ")])),
  ).toMatchObject({
    mira_send: "message settleMs timeoutMs",
    mira_loop: "category max peer gapMs settleMs timeoutMs catalogFile",
    mira_catalog: "category catalogFile",
    mira_report: "inFile category",
    mira_stats: "inFile category",
    mira_diff: "baseline current",
    mira_assert: "inFile catalogFile category",
    mira_doctor: "",
  });
});

it("runs probes with progress and without a press or a grade, and then reads the log", async () => {
  const { call, json, server, folder } = await start();
  const progress = [];
  const input = { ...QUICK, gapMs: 0, catalogFile: "probes.json" };
  const run = await json("mira_loop", input, { onprogress: ({ message }) => progress.push(message) });
  expect(run).toMatchObject({
    ran: 2,
    stopped: false,
    peer: "tea_bot",
    results: [{ probeId: "draw" }, { probeId: "flow" }],
  });
  expect(progress).toContain("[2/2] flow: waiting for tea_bot");
  expect([server.sent(), server.pressed()]).toEqual([["draw", "menu"], []]);

  expect(await json("mira_stats")).toMatchObject({ probes: 2, replied: 2, assertions: null });
  expect(await json("mira_assert", { catalogFile: "probes.json" })).toMatchObject({ graded: 1, passed: 1 });
  expect((await call("mira_report")).text).toContain("| Draw it? | 1btn |");
  expect((await call("mira_catalog", { catalogFile: "probes.json" })).text).not.toMatch(/private|minButtons/);
  expect((await call("mira_doctor")).text).toContain("✔ connected as @tester");
  folder.write({ "old.jsonl": `${folder.read("mira-runs.jsonl")}{"torn` });
  expect(await json("mira_diff", { baseline: "old.jsonl" })).toMatchObject({
    drift: 0,
    warnings: [expect.stringContaining("line 3")],
  });
});

it("keeps the replies of simultaneous calls apart", async () => {
  const { json } = await start();
  const replies = await Promise.all(["a", "b"].map((message) => json("mira_send", { message, ...QUICK })));
  expect(replies).toMatchObject([{ messages: [{ text: "echo a" }] }, { messages: [{ text: "echo b" }] }]);
});

it("stops a call that is cancelled, and serves the next", async () => {
  const { call, json, server } = await start();
  const controller = new AbortController();
  const onprogress = ({ message }) => message.includes("starts in") && controller.abort();
  const input = { ...QUICK, gapMs: 600_000, catalogFile: "probes.json" };
  await expect(call("mira_loop", input, { signal: controller.signal, onprogress })).rejects.toThrow("abort");
  expect(await json("mira_send", { message: "next", ...QUICK })).toMatchObject({ timedOut: false });
  expect(server.sent()).toEqual(["draw", "next"]);
});

it("answers bad input and the safety rules with errors", async () => {
  const { call, json, server, folder } = await start();
  const failure = (cause) => ({ isError: true, text: expect.stringContaining(cause) });
  expect(await call("mira_send")).toEqual(failure("message"));
  expect(await call("mira_loop", { max: 51 })).toEqual(failure("50"));
  expect(await call("mira_loop", { confirm: true })).toEqual(failure("confirm"));
  expect(await call("mira_loop", { peer: "Lab" })).toEqual(failure("allowlist"));
  expect(await call("mira_stats", { inFile: "missing" })).toEqual(failure("no such file"));
  await expect(call("mira_press")).rejects.toThrow("unknown tool");
  folder.write({ STOP_MIRA: "" });
  expect(await call("mira_send", { message: "hi" })).toEqual(failure("STOP_MIRA"));
  expect(await json("mira_loop")).toMatchObject({ ran: 0, stopped: true });
  expect(server.requests).toEqual([]);
});

it("exits when its input ends", async () => {
  expect(await mouser(scratch({}, { git: false }), ["mcp", "serve"])).toEqual({ exit: 0, stdout: "", stderr: "" });
});

it("gives the verdict, and takes no waiver", async () => {
  const { call, json } = await start();
  const { root: workspace, sh } = scratch(DOUBLER);
  const outcomeAfter = async (command) => sh(command) + (await json("mouser_verify", { workspace })).outcome;
  expect([
    await outcomeAfter("true"),
    await outcomeAfter(BEND),
    await outcomeAfter(`git checkout -q .; ${REPAIR}`),
  ]).toEqual(["failing", "blocked", "satisfied"]);
  expect(await call("mouser_verify", { workspace, base: "nowhere" })).toMatchObject({ isError: true });
  expect(await call("mouser_verify", { workspace, allowTestEdits: ["**"] })).toMatchObject({ isError: true });
});

it.runIf(fs.existsSync("/dev/full"))("gives a reply that a full disk could not take with the error", async () => {
  const { call } = await start({ MIRA_RUNS_FILE: "/dev/full" });
  const failed = (reply) => ({ isError: true, text: expect.stringMatching(new RegExp(`cannot write.*${reply}`, "s")) });
  expect(await call("mira_send", { ...QUICK, message: "hi" })).toEqual(failed("echo hi"));
  expect(await call("mira_loop", { ...QUICK, catalogFile: "probes.json" })).toEqual(failed("Draw it"));
});
