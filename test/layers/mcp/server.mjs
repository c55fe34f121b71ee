// A small stdio server with awkward habits: a banner, paged tools, names that collide, and a child that outlives it.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const tool = (name) => ({ name, inputSchema: { type: "object" } });
const text = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });

const calls = {
  env: () => text({ cwd: process.cwd(), ...process.env }),
  fail: () => ({ ...text("no"), isError: true }),
  hang: () => undefined,
  exit: () => process.exit(1),
  pids: () => text([process.pid, spawn("sleep", ["60"], { detached: true, stdio: "ignore" }).pid]),
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {}, prompts: {} },
    serverInfo: { name: "awkward", version: "1" },
  }),
  "tools/list": ({ cursor }) =>
    cursor
      ? { tools: ["a.b", "a-b", `${"x".repeat(70)}1`, `${"x".repeat(70)}2`].map(tool) }
      : { tools: Object.keys(calls).map(tool), nextCursor: "more" },
  "tools/call": ({ name }) => (calls[name] ?? (() => text(name)))(),
};

console.log("Starting up");
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const answer = methods[method]
    ? { result: methods[method](params) }
    : { error: { code: -32601, message: "unknown" } };
  if (answer.result || answer.error) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
