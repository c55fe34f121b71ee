import * as fs from "node:fs";
import * as path from "node:path";

const SOURCE = `
const fs = require("node:fs");
const { spawn } = require("node:child_process");
const args = process.argv.slice(2);
if (args[0] === "--version") return console.log("1.18.27");
const runs = JSON.parse(fs.readFileSync(__dirname + "/runs.json", "utf8"));
const calls = JSON.parse(fs.readFileSync(__dirname + "/calls.json", "utf8"));
const { lines = [], stderr = "", exit = 0, hang, daemon } = runs[calls.length] ?? runs.at(-1);
const stay = ["-e", "setTimeout(() => {}, 60000)"];
const child = daemon ? spawn(process.execPath, stay, { detached: true, stdio: "ignore" }) : undefined;
child?.unref();
const pids = [process.pid, ...(child ? [child.pid] : [])];
calls.push({ args, pids, env: process.env, cwd: process.cwd(), stdin: fs.readFileSync(0, "utf8") });
fs.writeFileSync(__dirname + "/calls.json", JSON.stringify(calls));
for (const line of lines) console.log(line);
process.stderr.write(stderr);
process.exitCode = exit;
if (hang) setTimeout(() => {}, 60000);
`;

/**
 * A scripted `opencode` beside a `scratch` folder. Its nth process plays `runs[n]`, or the last:
 * `{ lines, stderr, exit, hang, daemon }`, where `daemon` leaves a detached process behind.
 */
export const fakeOpenCode = (folder, runs = [{}]) => {
  const home = path.join(folder.base, "fake-opencode");
  const bin = path.join(home, "opencode");
  folder.write({
    [bin]: `#!${process.execPath}${SOURCE}`,
    [`${home}/package.json`]: '{"type":"commonjs"}',
    [`${home}/runs.json`]: JSON.stringify(runs),
    [`${home}/calls.json`]: "[]",
  });
  fs.chmodSync(bin, 0o755);
  return { bin, calls: () => JSON.parse(folder.read(`${home}/calls.json`)) };
};

/** One line of `opencode run --format json`. */
export const event = (type, fields = {}) => JSON.stringify({ type, timestamp: 1, sessionID: "ses_1", ...fields });

const TOKENS = { input: 10, output: 4, reasoning: 1, cache: { read: 3, write: 2 } };

/** The lines of one step, which calls the named tools and says `text`. */
export const step = ({ text = "", tools = [], reason = tools.length > 0 ? "tool-calls" : "stop" } = {}) => [
  event("step_start", { part: {} }),
  ...tools.map((tool) =>
    event("tool_use", { part: { tool, callID: "c", state: { status: "completed", input: {}, output: "out" } } }),
  ),
  ...(text ? [event("text", { part: { text } })] : []),
  event("step_finish", { part: { reason, tokens: TOKENS, cost: 0.5 } }),
];

export const apiError = (statusCode, message) =>
  event("error", { error: { name: "APIError", data: { statusCode, message } } });
