import { expect, it } from "@effect/vitest";
import { mouser } from "../../support/command.ts";
import { MOCK_MODEL, openCodeBins, realOpenCodeEnv } from "../../support/realOpenCode.ts";
import { scratch } from "../../support/scratch.ts";
import { branches, changedOn, DONE, policy, scripted } from "./fixtures.ts";

it.each(openCodeBins())("%s works in isolated copies, and in a benchmark", async (bin) => {
  const task = { id: "a", task: "file-3", files: policy("ls file-*"), check: "test -f file-3" };
  const repo = scratch({ ...policy("ls file-*"), "tasks.json": JSON.stringify({ tasks: [task] }) });
  const { url } = await scripted((prompt) => [
    { calls: [["bash", { command: `touch ${/file-\d/.exec(prompt)}`, description: "a command" }]] },
    DONE,
  ]);
  const run = (...args) =>
    mouser(repo, [...args, "--opencode-bin", bin, "--model", MOCK_MODEL], { env: realOpenCodeEnv(repo, url) });

  const { exit, stderr } = await run("parallel", "--isolate", "file-1", "file-2");
  expect(exit, stderr).toBe(0);
  expect(branches(repo).map((branch) => changedOn(repo, branch))).toEqual([["file-1"], ["file-2"]]);
  expect(repo.sh("git status --porcelain")).toBe("");

  const { stdout } = await run("benchmark", "run", "-f", "tasks.json", "--format", "json");
  expect(JSON.parse(stdout).trials).toMatchObject([{ engine: "opencode", status: "pass" }]);
});
