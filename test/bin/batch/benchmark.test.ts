import { copyFileSync } from "node:fs";
import { describe, expect, it } from "@effect/vitest";
import { BUNDLED_TASKS } from "../../../src/benchmark/bundled/all.ts";
import { BIN, mouser, startMouser } from "../../support/command.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, DONE, HANG, leftovers, policy, scripted, until } from "./fixtures.ts";
import { proveTasks } from "./proveTasks.ts";

const taskFile = (tasks) => ({ ".meris/benchmark/tasks.json": JSON.stringify({ tasks }) });
const RUN = ["benchmark", "run", "--format", "json"];

describe("the bundled tasks", () => {
  proveTasks("js-");

  it("are in the single-file build", () => {
    const folder = scratch({}, { git: false });
    copyFileSync(BIN.replace("mouser.cjs", "mouser-standalone.mjs"), `${folder.root}/mouser.mjs`);
    const { tasks } = JSON.parse(folder.sh("node mouser.mjs benchmark list --format json"));
    expect(tasks.map(({ id }) => id)).toEqual(BUNDLED_TASKS.map(({ id }) => id));
  });

  it("are not passed by code that exits early", async () => {
    const { env } = await scripted(() => [bash("echo 'process.exit(0)' >> csv.js"), DONE]);
    const { stdout } = await mouser(scratch(), [...RUN, "--filter", "js-csv", "--loop", "off"], { env });
    expect(JSON.parse(stdout).trials).toMatchObject([{ status: "fail", falseDone: true }]);
  });
});

describe("benchmark run", () => {
  it("grades Meris's tasks by their log, and leaves the workspace alone", async () => {
    const repo = scratch({
      "a.txt": "Walrus",
      ...taskFile([
        { id: "read", task: "Read", expect: ["READ_FILE", "walrus"], description: "another tool's field" },
        { id: "echo", task: "Say giraffe", expect: ["giraffe"] },
        { id: "reject", task: "Read", reject: ["FINE"] },
        { id: "write", task: "Write", mode: "run", expect: ["exit=0"], max_turns: 3 },
      ]),
    });
    const read = { calls: [["read_file", { path: "a.txt" }]] };
    const { env } = await scripted((prompt) => [prompt === "Write" ? bash("rm a.txt") : read, { text: "fine" }]);
    const { exit, stdout } = await mouser(repo, RUN, { env });
    const { trials, scores } = JSON.parse(stdout);
    expect(trials.map(({ status }) => status)).toEqual(["pass", "fail", "fail", "pass"]);
    expect([exit, scores[0].passed]).toEqual([1, { count: 2, of: 4, rate: 0.5 }]);
    expect(repo.sh("git status --porcelain") + leftovers(repo)).toBe("");
  });

  it("sets the loop on beside the loop off, for each model", async () => {
    const task = {
      id: "t",
      task: "Fix",
      files: policy("test -f fixed"),
      hidden: { h: "test -f fixed" },
      check: "sh h",
    };
    const modelFacts = { lazy: { price: { input: 1, output: 1 } } };
    const repo = scratch({ ...taskFile([task]), ".mouse/policy.json": JSON.stringify({ modelFacts }) });
    const usage = { prompt_tokens: 100, completion_tokens: 0, prompt_tokens_details: { cached_tokens: 25 } };
    const { env } = await scripted((_, model) =>
      model === "lazy" ? [{ ...DONE, usage }, bash("test -f h || touch fixed"), DONE] : [{ status: 401 }],
    );
    const args = [
      "benchmark",
      "run",
      "-m",
      "lazy",
      "-m",
      "broken",
      "--loop",
      "both",
      "--repeat",
      "2",
      "-o",
      "../o.json",
    ];
    const { stdout } = await mouser(repo, args, { env });
    expect(JSON.parse(repo.read("../o.json")).scores).toMatchObject([
      { model: "lazy", loop: true, passed: { count: 2, of: 2 }, falseDone: { count: 0 } },
      {
        model: "lazy",
        loop: false,
        passed: { count: 0 },
        falseDone: { count: 2 },
        cacheHits: { rate: 0.25 },
        tokens: { cost: 0.0002 },
      },
      { model: "broken", errors: 2, falseDone: { of: 0 } },
      { model: "broken", errors: 2 },
    ]);
    expect(stdout).toMatch(/Passed +2\/2 \(100%\) +0\/2 \(0%\)/);
  });

  it("reports what had finished after a SIGINT, and skips a task whose program is missing", async () => {
    const tasks = ["a", "b", "c"].map((id) => ({ id, task: id, needs: id === "c" ? ["no-such-program"] : [] }));
    const { env, requests } = await scripted((prompt) => [prompt === "a" ? { text: "yes" } : HANG]);
    const { child, ended } = startMouser(scratch(taskFile(tasks)), [...RUN, "-j", "1"], { env });
    await until(() => requests.length === 2);
    child.kill("SIGINT");
    const { exit, stdout } = await ended;
    expect([exit, JSON.parse(stdout)]).toMatchObject([130, { complete: false, skipped: ["c"], trials: [{ id: "a" }] }]);
  });

  it("refuses a filter that matches nothing", async () => {
    const { exit, stderr } = await mouser(scratch(), [...RUN, "--filter", "zz"]);
    expect([exit, stderr]).toEqual([2, expect.stringContaining("no task's id starts with zz")]);
  });
});
