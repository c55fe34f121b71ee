import { describe, expect, it } from "@effect/vitest";
import { mouser, startMouser } from "../../support/command.ts";
import { scratch } from "../../support/scratch.ts";
import { audit, bash, DONE, HANG, leftovers, policy, scripted, until } from "./fixtures.ts";

const FILES = { ...policy("grep -q right answer && test ! -f poison"), answer: "wrong\n", notes: "old\n", old: "" };
const FIX = bash("echo right > answer; rm old; echo new > added");
const RACE = ["run", "Fix it", "--model", "slow", "--model", "good", "--format", "text"];

/** One model never finishes, and the other calls `meanwhile` before it does. */
const race = (meanwhile = () => {}) =>
  scripted((_, model) => (model === "slow" ? [bash("touch junk"), HANG] : [FIX, () => [meanwhile(), DONE][1]]));

const patchesIn = (output) => [...output.matchAll(/patch (\/.*)/g)].map(([, file]) => file);

describe("run --attempts", () => {
  it.each([true, false])("applies the first verified attempt, for report and undo too (git: %s)", async (git) => {
    const repo = scratch(FILES, { git });
    const { env } = await race();
    const { exit, stdout, stderr } = await mouser(repo, [...RACE, "--attempts", "3", "--log", "../log.jsonl"], { env });
    expect(exit, stderr).toBe(0);
    expect(stdout).toContain("Applied attempt 2 (good)");
    expect(["answer", "added", "old", "junk"].map(repo.read)).toEqual(["right\n", "new\n", null, null]);
    expect(leftovers(repo)).toBe("");
    expect(JSON.parse(repo.read("../log.jsonl").trim().split("\n").at(-1))).toMatchObject({ outcome: "satisfied" });

    expect((await mouser(repo, ["report"])).stdout).toMatch(/satisfied[\s\S]*good[\s\S]*answer/);
    await mouser(repo, ["report", "--html", "../report.html"]);
    expect(repo.read("../report.html")).toContain("+right");
    expect((await mouser(repo, ["undo"])).exit).toBe(0);
    expect(["answer", "added", "old"].map(repo.read)).toEqual(["wrong\n", null, ""]);
  });

  it("keeps the user's edits to other files, through an undo as well", async () => {
    const repo = scratch(FILES);
    const { env } = await race(() => repo.write({ notes: "mine\n" }));
    expect((await mouser(repo, RACE, { env })).exit).toBe(0);
    await mouser(repo, ["undo"]);
    expect(["answer", "notes"].map(repo.read)).toEqual(["wrong\n", "mine\n"]);
  });

  it("applies nothing over the user's edit of the same file", async () => {
    const repo = scratch(FILES);
    const { env } = await race(() => repo.write({ answer: "mine\n" }));
    const { exit, stdout, stderr } = await mouser(repo, RACE, { env });
    expect([exit, stderr]).toEqual([1, expect.stringContaining("edited what it changes: answer")]);
    expect(["answer", "added"].map(repo.read)).toEqual(["mine\n", null]);
    repo.sh(`git checkout answer; git apply ${patchesIn(stdout).find((file) => file.includes("-2-"))}`);
    expect(["answer", "added", "old"].map(repo.read)).toEqual(["right\n", "new\n", null]);
  });

  it("is not satisfied if the checks fail in the workspace itself", async () => {
    const repo = scratch(FILES);
    const { env } = await race(() => repo.write({ poison: "" }));
    const { exit, stdout } = await mouser(repo, RACE, { env });
    expect([exit, stdout]).toEqual([3, expect.stringContaining("test passed only in the attempt's copy")]);
  });

  it("keeps each attempt as a patch if none is verified", async () => {
    const repo = scratch(FILES);
    const { env } = await scripted((_, model) => [bash(`echo ${model} > answer`), { text: audit("blocked") }]);
    const { exit, stdout } = await mouser(repo, RACE, { env });
    expect(exit).toBe(4);
    expect(
      patchesIn(stdout)
        .map((file) => /^\+\w+/m.exec(repo.read(file))[0])
        .sort(),
    ).toEqual(["+good", "+slow"]);
    expect(repo.sh("git status --porcelain; git branch --list 'mouser*'") + leftovers(repo)).toBe("");
  });

  it("keeps each attempt as a patch after a SIGINT", async () => {
    const repo = scratch(FILES);
    const { env, requests } = await scripted(() => [FIX, HANG]);
    const { child, ended } = startMouser(repo, RACE, { env });
    await until(() => requests.length === 4);
    child.kill("SIGINT");
    const { exit, stdout } = await ended;
    expect([exit, patchesIn(stdout).length, repo.read("answer"), leftovers(repo)]).toEqual([130, 2, "wrong\n", ""]);
  });

  it.each([
    [["--attempts", "1"], "2 or more"],
    [["--attempts", "65"], "64 at most"],
    [["--no-sensor"], "--no-sensor"],
    [["--approve"], "--approve"],
    [["--session-id", "a"], "new session"],
  ])("refuses %j", async (args, cause) => {
    const { exit, stderr } = await mouser(scratch({}, { git: false }), [...RACE, ...args]);
    expect([exit, stderr]).toEqual([2, expect.stringContaining(cause)]);
  });
});
