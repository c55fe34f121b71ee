import { execFile } from "node:child_process";
import { describe, expect, it } from "@effect/vitest";
import { BEND, DOUBLER, modelEnv, REPAIR, shellAgent } from "../support/agents.ts";
import { BIN, mouser } from "../support/command.ts";
import { modelServer } from "../support/modelServer.ts";
import { scratch } from "../support/scratch.ts";

describe.each(["MOUSE_HOME", "TMPDIR"])("a disk under %s that the agent fills", (variable) => {
  const FILL = `cat /dev/zero > "$${variable}/filler"`;

  const runOnSmallDisk = async (command) => {
    const folder = scratch(DOUBLER);
    const disk = folder.sh("mkdir ../disk; cd ../disk; pwd").trim();
    const env = { ...folder.env, ...modelEnv(await modelServer(shellAgent(`${command}; ${FILL}`))), [variable]: disk };
    const confined = ["--dev-bind", "/", "/", "--size", "4000000", "--tmpfs", disk, process.execPath, BIN];
    return new Promise((resolve) => {
      execFile("bwrap", [...confined, "run", "Fix it."], { cwd: folder.root, env }, (error, _, stderr) =>
        resolve({ folder, exit: error?.code ?? 0, stderr }),
      );
    });
  };

  it.each([
    ["a fix", REPAIR, "double.mjs", "n * 2"],
    ["a bent test", BEND, "double.test.mjs", ", 7)"],
  ])("after %s ends the run with the cause, and the edit stays", async (_, command, file, edit) => {
    const { folder, exit, stderr } = await runOnSmallDisk(command);
    expect(exit, stderr).toBe(1);
    expect(stderr).toMatch(/^mouser: .*no space left/im);
    expect(stderr).not.toMatch(/\n\s+at /);
    expect(folder.read(file)).toContain(edit);
  });
});

it("with Git LFS, a file that is checked out is no change, and undo gives back its bytes", async () => {
  const folder = scratch(DOUBLER);
  folder.sh(`git lfs install --local && git lfs track '*.golden' && head -c 5000 /dev/urandom > big.golden
touch -t 202001010000 big.golden && git add -A && git commit -qm lfs`);
  expect(folder.sh("git show HEAD:big.golden")).toContain("git-lfs");
  const original = folder.sh("cksum big.golden");
  expect(JSON.parse((await mouser(folder, ["verify", "--json"])).stdout).changed).toEqual([]);

  const env = modelEnv(await modelServer(shellAgent(`${REPAIR}; echo more >> big.golden`)));
  expect((await mouser(folder, ["run", "Fix it."], { env })).exit).toBe(0);
  await mouser(folder, ["undo"]);
  expect(folder.sh("cksum big.golden; git status --porcelain")).toBe(original);
});
