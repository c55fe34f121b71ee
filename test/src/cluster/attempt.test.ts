import * as fs from "node:fs";
import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { EngineError } from "../../../services/Engine.ts";
import { MOST_WORKERS_LOST } from "../../../src/cluster/attempt.ts";
import { cancelRun } from "../../../src/cluster/runs.ts";
import { PROJECT } from "../../support/remote.ts";
import { KEY, SOLVE, STALL, stage } from "./stage.ts";

const WITH_TEST = { ...PROJECT, "test/count.test.js": 'test("count", () => expect(count).toBe(42));\n' };

it("pushes the agent's work as one commit, without what the setup and the checks wrote", async () => {
  const policy = { verify: { checks: [{ name: "count", command: "date > check.log; grep -qx 42 count.txt" }] } };
  const files = { ...PROJECT, ".mouse/policy.json": JSON.stringify(policy), "old/file": "old" };
  const branch = "a;b$(touch${IFS}x)";
  const { repo, finish, changed } = await stage(files, { setup: "echo x > installed", branch });
  const result = await finish([`${SOLVE}; rm -rf old .git; ln -s count.txt old; echo > ./-odd; chmod +x ./-odd`]);
  expect(result).toMatchObject({ outcome: "satisfied", delivery: { branch } });
  expect(changed(branch)).toEqual(["A -odd", "M count.txt", "A old", "D old/file"]);
  expect(repo.git(`log --format=%s ${result.delivery.commit}`)).toBe("Count\nstart");
  expect(repo.git(`ls-tree ${result.delivery.commit} -- -odd`)).toMatch(/^100755/);
});

it("goes on from the last finished round at the same commit, and gives a long task again in full", async () => {
  const task = `Count. ${"Mind this. ".repeat(600)}The middle. ${"And this. ".repeat(600)}`.trim();
  const { repo, prompts, dieAfter, finish, trace } = await stage({ ...PROJECT, gone: "" }, { task });
  await dieAfter(["printf '\\0\\377' > one; rm gone"]);
  await dieAfter(["echo 2 > two"]);
  const start = repo.git("rev-parse main");
  repo.sh('echo later > later && git add -A && git commit -qm later && git push -q "$SCRATCH/app.git" main');

  expect(await finish([SOLVE])).toMatchObject({ outcome: "satisfied", rounds: 3, steps: 6 });
  expect(repo.git("rev-parse result^")).toBe(start);
  expect(repo.git("ls-tree --name-only result")).toBe(".mouse\ncount.txt\none\ntwo");
  expect(repo.git("cat-file -s result:one")).toBe("2");
  expect(prompts.at(-1).prompt).toContain(task);
  expect(prompts.at(-1).prompt).toContain("The checks do not pass yet");
  const types = (await trace()).map(({ type }) => type).filter((type) => type !== "mouse.event");
  expect(types).toEqual(["mouse.start", "mouse.turn", "mouse.round", "mouse.round", "mouse.round", "mouse.done"]);
});

it("holds the next worker's agent to the first baseline, and does not warn it a second time", async () => {
  const { repo, prompts, dieAfter, finish } = await stage(WITH_TEST);
  await dieAfter([`${SOLVE}; rm -r test`]);
  expect(await finish(["echo > note"])).toMatchObject({ outcome: "blocked", rounds: 2 });
  expect(prompts.at(-1).prompt).toContain("test/count.test.js");
  expect(repo.branches()).toEqual(["result-blocked"]);
});

it("keeps the ignore rules of the start, whatever the agent or a later setup makes of them", async () => {
  const setup = 'if [ -e "$SCRATCH/again" ]; then echo late >> .gitignore; fi; touch "$SCRATCH/again"';
  const { dieAfter, finish, changed } = await stage({ ...PROJECT, ".gitignore": "build\n" }, { setup });
  await dieAfter(["echo hidden > .gitignore"]);
  await finish([`${SOLVE}; touch build hidden late`]);
  expect(changed()).toEqual(["M .gitignore", "M count.txt", "A hidden", "A late"]);
});

it("carries what was spent, and the rounds without progress, over to the next worker", async () => {
  const { prompts, dieAfter, finish } = await stage(PROJECT, { budget: { maxTotalSteps: 5, maxNonProgressRounds: 9 } });
  await dieAfter([":", ":"]);
  expect(await finish([":"], { escalate: () => "large" })).toMatchObject({ outcome: "step_budget", steps: 5 });
  expect(prompts.at(-1).model).toBe("large");
});

it("stops a turn at the wall clock's limit", async () => {
  const { finish, trace } = await stage(PROJECT, { budget: { maxWallMs: 1000 } });
  expect(await finish([STALL])).toMatchObject({ outcome: "wall_clock", delivery: null });
  expect((await trace()).at(-1)).toMatchObject({ type: "mouse.done", outcome: "wall_clock" });
});

it.each([
  ["before", () => Effect.void],
  ["after", (push) => push],
])("delivers the same commit once when a worker dies just %s its push", async (_, first) => {
  const { repo, run, clones, prompts, dieAfter, finish } = await stage();
  let pushed;
  const open = (job, head, stall) =>
    Effect.map(clones.open(job, head), (clone) => ({
      ...clone,
      push: (delivery) => {
        pushed = delivery;
        return Effect.andThen(first(clone.push(delivery)), stall);
      },
    }));
  await dieAfter([SOLVE], { open });
  expect(await run(cancelRun("a1"))).toBe(false);
  expect(await finish([STALL])).toMatchObject({ outcome: "satisfied", delivery: pushed });
  expect(repo.git("reflog show --format=%H result")).toBe(pushed.commit);
  expect(prompts).toHaveLength(1);
});

it("stops a worker whose run another has taken", async () => {
  const { start, finish, changed } = await stage();
  const first = start([STALL]);
  await first.stalled();
  await finish([SOLVE]);
  await expect(first.result()).rejects.toMatchObject({ _tag: "Overtaken" });
  expect(changed()).toEqual(["M count.txt"]);
});

it("keeps the work of a run whose model fails, or whose next worker cannot set up", async () => {
  const failing = await stage();
  const result = await failing.finish([
    "echo > one",
    Effect.fail(new EngineError({ reason: "Auth", message: `bad key ${KEY}` })),
  ]);
  expect(result).toMatchObject({ outcome: "error", reason: "bad key [redacted]" });
  expect((await failing.trace()).at(-1)).toMatchObject({ type: "mouse.error", error: "bad key [redacted]" });
  expect(failing.changed("result-unfinished")).toEqual(["A one"]);

  const moved = await stage(PROJECT, { setup: 'mkdir "$SCRATCH/once"' });
  await moved.dieAfter(["echo > one"]);
  expect(await moved.finish([SOLVE])).toMatchObject({
    outcome: "error",
    reason: expect.stringContaining("the setup command exited"),
  });
  expect(moved.changed("result-unfinished")).toEqual(["A one"]);
});

it.each([SOLVE, ":"])("neither stores nor pushes a file that holds a key (%s)", async (more) => {
  const { repo, finish } = await stage();
  const result = await finish([`${more}; echo ${KEY} > notes`]);
  expect(result).toMatchObject({ outcome: "error", reason: expect.stringContaining("one of the worker's keys") });
  expect(repo.branches()).toEqual([]);
});

it.each([
  [{ branch: "main" }, "cannot push to main: that branch exists already"],
  [{ ref: "absent" }, "absent not found"],
  [{ model: undefined }, "no model was named"],
])("asks no model when it cannot finish %j", async (job, cause) => {
  const { prompts, finish, trace } = await stage(PROJECT, job);
  expect(await finish([SOLVE])).toMatchObject({ outcome: "error", reason: expect.stringContaining(cause) });
  expect(prompts).toEqual([]);
  expect(await trace()).toMatchObject([{ type: "mouse.error" }]);
});

it("gives up on a run that has lost worker after worker", async () => {
  const { prompts, finish } = await stage();
  expect(await finish([SOLVE], { lost: MOST_WORKERS_LOST })).toMatchObject({ outcome: "error" });
  expect(prompts).toEqual([]);
});

it("never moves a branch that appeared during the run, and keeps the commit in a bundle", async () => {
  const { repo, finish } = await stage();
  const { outcome, reason } = await finish([`${SOLVE}; git -C "$SCRATCH/app.git" branch result main`]);
  const bundle = `${repo.env.MOUSE_HOME}/undelivered/a1.bundle`;
  expect([outcome, reason]).toEqual(["error", expect.stringContaining(bundle)]);
  expect(repo.git("rev-parse result")).toBe(repo.git("rev-parse main"));
  expect(repo.sh(`git fetch -q ${bundle} && git show FETCH_HEAD:count.txt`)).toBe("42\n");
  expect(fs.statSync(bundle).mode & 0o077).toBe(0);
});
