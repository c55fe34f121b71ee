import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { expect, it, onTestFinished } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { build } from "rolldown";
import { layerScriptedMcp } from "../../../layers/mcp/scripted.ts";
import { Mcp } from "../../../services/Mcp.ts";
import { loopbackServer } from "../../support/modelServer.ts";
import { isAlive } from "../../support/processes.ts";
import { scratch } from "../../support/scratch.ts";
import { withServers } from "./withServers.ts";

const beside = (file) => fileURLToPath(new URL(file, import.meta.url));
const awkward = { command: process.execPath, args: [beside("server.mjs")] };
const folder = () => scratch({}, { git: false }).root;

it("lists every page of tools under legal, unique, sorted names that reach the right tool", () =>
  withServers(folder(), { "my.server": awkward }, async ({ tools, call }) => {
    const names = tools.map(({ name }) => name);
    expect(new Set(names).size).toBe(9);
    for (const name of names) expect(name).toMatch(/^mcp_my_server_\w{1,50}$/);
    const answers = await Promise.all([0, 1, 7, 8].map(async (at) => JSON.parse((await call(names[at])).text)));
    expect(answers).toEqual(["a-b", "a.b", `${"x".repeat(70)}1`, `${"x".repeat(70)}2`]);
    expect(tools[0].parameters).toEqual({ type: "object", properties: {} });
    expect(await call("mcp_my_server_fail")).toEqual({ ok: false, text: '"no"' });
  }));

it("withholds keys unless passEnv names them, and masks them in results", async () => {
  const root = folder();
  const env = { OPENAI_API_KEY: "sk-openai-0123456789", GROQ_API_KEY: "gsk-groq-0123456789" };
  const servers = { s: { ...awkward, env: { OWN: "yes" } } };
  const { text } = await withServers(root, servers, ({ call }) => call("mcp_s_env"), {
    env,
    passEnv: ["GROQ_API_KEY"],
  });
  expect(JSON.parse(text)).toMatchObject({ cwd: root, OWN: "yes", GROQ_API_KEY: "[redacted]" });
  expect(JSON.parse(text)).not.toHaveProperty("OPENAI_API_KEY");
});

it("reports each dead server and keeps the others", async () => {
  const { origin } = await loopbackServer((_, response) => response.writeHead(404).end());
  const servers = {
    good: awkward,
    crashes: { command: "sh", args: ["-c", "echo no database >&2; exit 1"] },
    missing: { command: "no-such-mcp-server" },
    notMcp: { url: origin },
    off: { command: "no-such-mcp-server", disabled: true },
    typo: { url: "localhost/mcp" },
  };
  const { connections, failures } = await withServers(folder(), servers, (all) => all);
  expect(connections.map(({ server }) => server)).toEqual(["good"]);
  expect(failures.map(({ server, message }) => `${server}: ${message}`)).toEqual([
    expect.stringMatching(/^crashes: .*no database/),
    "missing: no-such-mcp-server was not found. Install it, or put it on PATH.",
    expect.stringMatching(/^notMcp: .*404/),
    "typo: its url is not an http:// or https:// URL",
  ]);
});

it("gives up on a server that never answers", async () => {
  const { origin } = await loopbackServer(() => {});
  const servers = { a: { command: "sleep", args: ["60"] }, b: { url: origin }, c: { url: origin, transport: "sse" } };
  const { failures } = await withServers(folder(), servers, (all) => all, { connectTimeoutMs: 200 });
  expect(failures.map(({ message }) => message)).toEqual(Array(3).fill("no answer in 0.2 s"));
});

it("fails a call that hangs", async () => {
  const error = await withServers(folder(), { s: awkward }, ({ call }) => call("mcp_s_hang"), { callTimeoutMs: 100 });
  expect(error).toMatchObject({ _tag: "McpError", server: "s", message: "no answer in 0.1 s" });
});

it("fails calls to a server that has exited", () =>
  withServers(folder(), { s: awkward }, async ({ call }) => {
    expect((await call("mcp_s_exit")).message).toContain("Connection closed");
    expect(await call("mcp_s_env")).toMatchObject({ _tag: "McpError" });
  }));

it("ends a server and its children with the scope", async () => {
  const pids = await withServers(folder(), { s: awkward }, async ({ call }) => {
    const started = JSON.parse((await call("mcp_s_pids")).text);
    expect(started.map(isAlive)).toEqual([true, true]);
    return started;
  });
  await expect.poll(() => pids.filter(isAlive), { timeout: 10_000 }).toEqual([]);
});

it("ends them when Mouser is killed", async () => {
  const { root } = scratch(
    {
      "host.mjs": `import { withServers } from ${JSON.stringify(beside("withServers.ts"))};
        withServers(".", ${JSON.stringify({ s: awkward })}, async ({ call }) => {
          console.log((await call("mcp_s_pids")).text);
          await call("mcp_s_hang");
        });`,
    },
    { git: false },
  );
  const output = { file: `${root}/bundle.mjs`, codeSplitting: false };
  await build({
    input: `${root}/host.mjs`,
    platform: "node",
    external: ["@vscode/ripgrep"],
    logLevel: "silent",
    output,
  });
  const host = spawn(process.execPath, [output.file], { cwd: root });
  onTestFinished(() => void host.kill("SIGKILL"));
  const pids = JSON.parse(String(await once(host.stdout, "data")));
  expect(pids.map(isAlive)).toEqual([true, true]);
  host.kill("SIGKILL");
  await expect.poll(() => pids.filter(isAlive), { timeout: 10_000 }).toEqual([]);
});

it.effect("connects to scripted servers", () =>
  Effect.gen(function* () {
    const { connections, failures } = yield* (yield* Mcp).connect({ s: awkward, t: awkward }, { passEnv: [] });
    const [tool] = connections[0].tools;
    expect([tool.name, yield* tool.call({ who: "you" })]).toEqual(["mcp_s_greet", { ok: true, text: "hi you" }]);
    expect(failures).toMatchObject([{ server: "t" }]);
  }).pipe(Effect.provide(layerScriptedMcp({ s: { greet: ({ who }) => `hi ${who}` } }))),
);
