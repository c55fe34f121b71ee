import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:net";
import * as path from "node:path";
import { expect, it, onTestFinished } from "@effect/vitest";
import { BIN, mouser } from "../../support/command.ts";
import { freePort } from "../../support/ports.ts";
import { scratch } from "../../support/scratch.ts";

const at = (port) => `postgres://app:s3cret@127.0.0.1:${port}/runs`;

const expectRefusal = async (args, exit, cause) => {
  const env = { OPENAI_API_KEY: "sk-s3cret-0123456789" };
  const ended = await mouser(scratch({}, { git: false }), args, { env });
  expect(ended).toMatchObject({ exit, stdout: "", stderr: expect.stringMatching(/^mouser: [^\n]+\n$/) });
  expect(ended.stderr).toContain(cause);
  expect(ended.stderr).not.toContain("s3cret");
};

it.each([["worker"], ["runs"], ["submit", "--repo", "/app", "Count"]])(
  "%s names a database that is not there",
  async (...args) => {
    const port = await freePort();
    await expectRefusal([...args, "--database", at(port)], 1, `127.0.0.1:${port}/runs: connect ECONNREFUSED`);
  },
);

it("does not wait for ever on a server that says nothing", async () => {
  const server = createServer((socket) => socket.resume());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  await expectRefusal(["runs", "--database", at((server.address() as { port: number }).port)], 1, "timed out");
});

it.each([
  [[], "no database was named"],
  [["--database", "app:s3cret@127.0.0.1/runs"], "must be a URL"],
  [["--database", "postgres://app:s3cret/x@127.0.0.1/runs"], "percent-encoded"],
  [["--database", "postgres://localhost:1/s3cret@127.0.0.1/runs"], "percent-encoded"],
])("refuses the database in %j", (args, cause) => expectRefusal(["runs", ...args], 2, cause));

it.each([
  [["Count"], "--repo"],
  [["--repo", "/app"], "no task"],
  [["--repo", "/app", "Count", " "], "a task is empty"],
  [["--repo", "https://me:s3cret@127.0.0.1/app.git", "Count"], "credentials"],
  [["--repo", "/app", "--ref=--upload-pack=x", "Count"], "not a valid name"],
  [["--repo", "/app", "--branch", "one", "Count", "Again"], "one task"],
  [["--repo", "/app", "--setup", "KEY=sk-s3cret-0123456789 npm ci", "Count"], "holds a key"],
])("refuses to submit %j before it connects", async (args, cause) =>
  expectRefusal(["submit", "--database", at(await freePort()), ...args], 2, cause),
);

it("keeps the database driver and the cluster out of every chunk that another command can load", () => {
  const reached = new Map();
  const visit = (file) => {
    if (reached.has(file)) return;
    const text = fs.readFileSync(file, "utf8");
    reached.set(file, text);
    for (const [, lazy, name] of text.matchAll(/(then\(\(\)=>)?require\(["`](\.\.?\/[^"`]+\.cjs)["`]/g))
      if (!(lazy && /^\.\/(?:worker|submit|runs)-/.test(name))) visit(path.resolve(path.dirname(file), name));
  };
  for (const entry of ["mouser.cjs", "everyday/everyday.cjs", "everything/everything.cjs"])
    visit(path.resolve(path.dirname(BIN), entry));
  const loadable = [...reached.values()].join("\n");
  expect(loadable).toContain("mouse.start");
  expect(loadable.match(/effect\/(?:cluster|workflow|sql)|@effect\/sql-pg|mouser\/JobStore/)?.[0]).toBeUndefined();
});
