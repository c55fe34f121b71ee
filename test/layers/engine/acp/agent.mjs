// A scripted ACP agent. Its nth prompt plays `turns[n]` of the file that it is given, or the last.
import { execSync, spawn } from "node:child_process";
import * as fs from "node:fs";
import { createInterface } from "node:readline";

const file = process.argv[2];
const { turns, loadSession = true, models } = JSON.parse(fs.readFileSync(file, "utf8"));
const log = (entry) => fs.appendFileSync(`${file}.log`, `${JSON.stringify({ pid: process.pid, ...entry })}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const waiting = new Map();
const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ kind, name: kind, optionId: kind }));
const configOptions = models && [
  {
    id: "m",
    name: "Model",
    category: "model",
    type: "select",
    currentValue: models[0],
    options: models.map((value) => ({ value, name: value })),
  },
];
let count = 0;

const play = async (sessionId, { say, call, run, asks = true, cost, hang, exit, error }) => {
  const update = (sessionUpdate, fields) =>
    send({ method: "session/update", params: { sessionId, update: { sessionUpdate, ...fields } } });
  for (const text of say?.match(/.{1,7}/gs) ?? []) update("agent_message_chunk", { content: { type: "text", text } });
  if (call) {
    const toolCallId = `call-${++count}`;
    update("tool_call", { toolCallId, title: "a call", status: "pending", ...call });
    if (asks)
      send({
        id: toolCallId,
        method: "session/request_permission",
        params: { sessionId, toolCall: { toolCallId }, options },
      });
    const answer = asks
      ? (await new Promise((resolve) => waiting.set(toolCallId, resolve))).outcome.optionId
      : "allow_once";
    log({ answer });
    if (answer === "allow_once") execSync(run ?? call.rawInput.command);
    update("tool_call_update", { toolCallId, status: answer === "allow_once" ? "completed" : "failed" });
  }
  if (cost) update("usage_update", { used: 1, size: 2, cost: { amount: cost, currency: "USD" } });
  if (hang) {
    log({ daemon: spawn("sleep", ["100"], { detached: true, stdio: "ignore" }).pid });
    await new Promise(() => {});
  }
  if (exit) {
    console.error("out of cheese");
    process.exit(exit);
  }
  if (error) throw error;
};

const methods = {
  initialize: () => ({
    protocolVersion: 1,
    agentCapabilities: { loadSession },
    agentInfo: { name: "scripted", version: "1" },
  }),
  "session/new": () => ({ sessionId: `s${++count}`, configOptions }),
  "session/load": async ({ sessionId }) => {
    await play(sessionId, { say: "replayed history" });
    return {};
  },
  "session/set_config_option": () => ({ configOptions }),
  "session/prompt": async ({ sessionId }) => {
    const prompts = fs.readFileSync(`${file}.log`, "utf8").split('"session/prompt"').length - 1;
    for (const move of turns[prompts - 1] ?? turns.at(-1)) await play(sessionId, move);
    return { stopReason: "end_turn" };
  },
};

console.log("a banner that is not JSON");
createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (!method) return waiting.get(id)(result);
  log({ method, params });
  try {
    if (id !== undefined) send({ id, result: await methods[method](params) });
  } catch (error) {
    send({ id, error });
  }
});
