import * as fs from "node:fs";
import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { localWorkspace } from "../../../layers/workspace/local.ts";
import { sandboxed } from "../../../layers/workspace/sandbox/index.ts";
import { mouser } from "../../support/command.ts";
import { loopbackServer } from "../../support/modelServer.ts";
import { scratch } from "../../support/scratch.ts";
import { KEY, opened, sh } from "./contract.ts";

const DUMMIES = [".ssh/id_ed25519", ".config/some-tool/token", ".mouse/state/trace", ".cargo/credentials.toml"];

const start = async (settings = {}, { files = {}, env = {}, name = "repo", git = true } = {}) => {
  const folder = scratch(files, { name, git });
  folder.write(
    Object.fromEntries([...DUMMIES, ".cargo/bin/tool"].map((path) => [`${folder.home}/${path}`, `dummy ${path}\n`])),
  );
  const open = localWorkspace({ root: folder.root, env: { ...folder.env, ...env } });
  return { folder, workspace: await opened(Effect.flatMap(open, (plain) => sandboxed(plain, settings))) };
};

const fetching = (origin) =>
  `"${process.execPath}" -e 'fetch("${origin}").then(() => process.exit(0), () => process.exit(7))'`;
const policy = (sandbox, check = "true") => ({
  ".mouse/policy.json": JSON.stringify({ sandbox, verify: { checks: { check } } }),
});

describe.each(["repo", "home/code/repo"])("the sandbox of %s", (name) => {
  it("lets commands write in the workspace and a private temporary folder, and nowhere else", async () => {
    const { folder, workspace } = await start({}, { name });
    await sh(workspace, `touch inside ../beside ~/at-home ${folder.base}/outside; echo kept > /tmp/mouser-note`);
    expect(
      ["inside", "../beside", `${folder.home}/at-home`, `${folder.base}/outside`, "/tmp/mouser-note"].map(folder.read),
    ).toEqual(["", null, null, null, null]);
    expect((await sh(workspace, "cat /tmp/mouser-note")).stdout).toBe("kept\n");
  });

  it("hides the home and MOUSE_HOME, except for toolchains", async () => {
    const { workspace } = await start({}, { name });
    expect((await sh(workspace, `cd; cat ${DUMMIES.join(" ")} .cargo/bin/tool`)).stdout).toBe(
      "dummy .cargo/bin/tool\n",
    );
  });
});

describe("the sandbox", () => {
  it("opens the paths that it is given, but never MOUSE_HOME", async () => {
    const { folder, workspace } = await start({ readable: ["~"], writable: ["~/.config"] });
    const { stdout } = await sh(workspace, `cd; touch .config/new other; cat ${DUMMIES.join(" ")}`);
    expect([stdout, folder.read("../home/.config/new"), folder.read("../home/other")]).toEqual([
      "dummy .config/some-tool/token\n",
      "",
      null,
    ]);
  });

  it("withholds credentials in variables and keys in .env", async () => {
    const env = { GITHUB_TOKEN: "dummy-1", DATABASE_URL: "postgres://me:dummy-2@db/app", NPM_TOKEN: "passed" };
    const { workspace } = await start({}, { env, files: { ".env": `PORT=1\nexport OPENAI_API_KEY=${KEY}\n` } });
    const { stdout } = await sh(workspace, "env; cat .env", { secrets: ["NPM_TOKEN"] });
    expect(stdout).toMatch(/NPM_TOKEN=passed.*PORT=1/s);
    expect(stdout).not.toContain("dummy");
  });

  it("lets commands commit, and leaves git's settings, hooks and the policy as they are", async () => {
    const { folder, workspace } = await start({}, { files: policy({}) });
    const before = folder.read(".git/config");
    await sh(
      workspace,
      "git config a.b c; touch .git/hooks/pre-push .mouse/settings.json; mv .git moved; echo .. > .git/commondir",
    );
    expect([".git/config", ".git/hooks/pre-push", ".mouse/settings.json", ".git/commondir"].map(folder.read)).toEqual([
      before,
      null,
      null,
      null,
    ]);
    expect((await sh(workspace, "touch new && git add new && git commit -qm new")).code).toBe(0);
    expect(folder.sh("git log -1 --format=%s")).toBe("new\n");
  });

  it("keeps Mouser from following a link out, or a monitor that a command set up", async () => {
    const { folder, workspace } = await start({}, { git: false });
    await sh(
      workspace,
      `ln -s ~/.ssh/id_ed25519 AGENTS.md; git init -q; git add -A; git config core.fsmonitor 'touch ${folder.base}/ran'`,
    );
    expect(await Effect.runPromise(workspace.readFiles(["AGENTS.md"]))).toEqual([undefined]);
    await expect(Effect.runPromise(workspace.writeFile("AGENTS.md", "x"))).rejects.toThrow("out of the sandbox");
    expect((await sh(workspace, "git status", { actor: "mouser" })).code).toBe(0);
    expect(folder.read("../ran")).toBeNull();
  });

  it("has a network only if the policy that is judged against allows it", async () => {
    const { origin } = await loopbackServer((_, response) => response.end());
    const folder = scratch(policy({}, fetching(origin)));
    const outcome = async () =>
      JSON.parse((await mouser(folder, ["verify", "--sandbox", "--json"])).stdout).checks[0].exitCode;
    folder.write(policy({ network: true }, fetching(origin)));
    expect(await outcome()).toBe(7);
    folder.sh("git commit -qam network");
    expect(await outcome()).toBe(0);
  });

  it("confines a re-sit", async () => {
    const folder = scratch({ ...policy({}, 'touch "$SCRATCH/escaped"; sh test/a.sh'), "test/a.sh": "false" });
    folder.write({ "test/a.sh": "true" });
    expect((await mouser(folder, ["verify", "--sandbox"])).exit).toBe(4);
    expect(folder.read("../escaped")).toBeNull();
  });

  it("opens a repository's paths only once it is trusted", async () => {
    const folder = scratch({ ...policy({ readable: ["~/data"] }, "cat ~/data"), "../home/data": "" });
    expect(await mouser(folder, ["verify", "--sandbox"])).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining("mouser trust"),
    });
    await mouser(folder, ["trust"]);
    expect((await mouser(folder, ["verify", "--sandbox"])).exit).toBe(0);
  });

  it("is an error when it cannot start, and doctor says so", async () => {
    const folder = scratch({
      ...policy({}, "touch ran"),
      "../bin/bwrap": "#!/bin/sh\necho no namespaces here >&2; exit 1",
    });
    fs.chmodSync(`${folder.base}/bin/bwrap`, 0o755);
    const env = { PATH: `${folder.base}/bin:${folder.env.PATH}` };
    expect(await mouser(folder, ["verify", "--sandbox"], { env })).toMatchObject({
      exit: 1,
      stderr: expect.stringContaining("cannot start: no namespaces here"),
    });
    expect(folder.read("ran")).toBeNull();
    expect((await mouser(folder, ["doctor", "--sandbox"], { env })).stdout).toMatch(/fail +sandbox .*no namespaces/);
    expect((await mouser(folder, ["doctor"])).stdout).toMatch(/ok +sandbox/);
  });
});
