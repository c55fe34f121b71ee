import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { expect, it, onTestFinished } from "@effect/vitest";
import { scratch } from "../../support/scratch.ts";
import { withServers } from "./withServers.ts";

const EVERYTHING = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-everything/dist/index.js");

// Left alone, the server listens on every interface, at a fixed port.
const LOOPBACK_ONLY = `import { Server } from "node:net";
const { listen } = Server.prototype;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => process.send(this.address().port));
};`;

const serve = async (folder, mode) => {
  const options = { cwd: folder.root, env: folder.env, stdio: ["ignore", "ignore", "ignore", "ipc"] };
  const child = spawn(process.execPath, ["--import", "./loopback.mjs", EVERYTHING, mode], options);
  onTestFinished(() => void child.kill("SIGKILL"));
  const [port] = await once(child, "message");
  return `http://127.0.0.1:${port}`;
};

it.each([
  ["stdio", async () => ({ command: process.execPath, args: [EVERYTHING, "stdio"] })],
  ["SSE", async (folder) => ({ transport: "sse", url: `${await serve(folder, "sse")}/sse` })],
  ["SSE, found by trying", async (folder) => ({ url: `${await serve(folder, "sse")}/sse` })],
  ["streamable HTTP", async (folder) => ({ url: `${await serve(folder, "streamableHttp")}/mcp` })],
])("uses the reference server's tools, resources and prompts over %s", async (_, start) => {
  const folder = scratch({ "loopback.mjs": LOOPBACK_ONLY }, { git: false });
  await withServers(folder.root, { all: await start(folder) }, async ({ connections, failures, call }) => {
    expect(failures).toEqual([]);
    const [{ resources, prompts }] = connections;
    expect(await call("mcp_all_echo", { message: "héllo" })).toEqual({ ok: true, text: "Echo: héllo" });
    expect((await call("mcp_all_get_sum", { a: 2, b: 3 })).text).toContain("5");
    expect(await call("mcp_all_get_sum", { a: "two" })).toMatchObject({ ok: false });
    expect((await call("mcp_all_get_tiny_image")).text).toContain("[image/png, not shown]");
    expect((await call("mcp_all_read_resource", { uri: resources[0] })).text).toContain("Everything");
    expect(await call("mcp_all_read_resource", { uri: "demo://none" })).toMatchObject({ _tag: "McpError" });
    expect(prompts).toContain("args-prompt");
    expect((await call("mcp_all_get_prompt", { name: "args-prompt", arguments: { city: "Oslo" } })).text).toContain(
      "Oslo",
    );
  });
});
