import * as fs from "node:fs";
import { afterAll, beforeAll, expect, it } from "@effect/vitest";
import { startPostgres } from "../../support/postgres.ts";
import { eventually, jsonLines, openCluster, promptsOf, runs } from "./drive.ts";

let postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.remove());

const isFixRound = (body) => promptsOf(body).at(-1).includes("The checks do not pass yet");
const ofType = (trace, wanted) => trace.filter(({ type }) => type === wanted);

/** The first round leaves a file and a red check. The second passes. */
const twoRounds = (body, before = ":") =>
  runs(body, isFixRound(body) ? `${before}; echo 42 > count.txt` : 'echo "$WORKER" >> first-round.txt');

const HOLD_ON_A =
  'if [ "$WORKER" = a ]; then echo lost > lost.txt; touch "$SCRATCH/held"; while [ ! -e "$SCRATCH/go" ]; do sleep 0.1; done; fi';

/** Worker `a` is in the second round of a run, and stays there until the file `go` exists. */
const heldInSecondRound = async () => {
  const cluster = await openCluster(postgres, (body) => twoRounds(body, HOLD_ON_A));
  const a = await cluster.startWorker("a");
  const [id] = await cluster.submit("Find the answer");
  await eventually(() => expect(cluster.repo.read("../held")).toBe(""));
  return { ...cluster, a, id };
};

it("finishes 100 runs on three workers while one is killed: none lost, none delivered twice", async () => {
  // From the 30th run on, worker `a` stays in its second rounds, so that it is sure to die with runs in hand.
  const hold = 'if [ "$WORKER" = a ] && [ -e "$SCRATCH/hold" ]; then touch "$SCRATCH/held"; sleep 600; fi';
  const { repo, database, startWorker, submitAndWait } = await openCluster(postgres, (body) => twoRounds(body, hold));
  const [a, b, c] = await Promise.all(["a", "b", "c"].map((name) => startWorker(name)));
  const tasks = Array.from({ length: 100 }, (_, index) => `Find answer ${index}`);
  const startedAt = Date.now();
  const waiting = submitAndWait("--format", "json", ...tasks);

  const delivered = () => [a, b, c].flatMap(({ output }) => output.stderr.match(/ satisfied on /g) ?? []).length;
  await eventually(() => expect(delivered()).toBeGreaterThanOrEqual(30), 200_000);
  repo.write({ "../hold": "" });
  await eventually(() => expect(repo.read("../held")).toBe(""));
  a.child.kill("SIGKILL");
  const killedAt = Date.now();

  const { exit, stdout } = await waiting;
  const seconds = (Date.now() - startedAt) / 1000;
  const results = jsonLines(stdout);
  expect(exit).toBe(0);
  expect(results.map(({ task }) => task).sort()).toEqual(tasks.toSorted());
  expect(repo.branches()).toEqual(results.map(({ id }) => `mouser/${id}`).sort());
  for (const { branch, commit } of results) {
    expect(repo.git(`reflog show --format=%H ${branch}`)).toBe(commit);
    expect(repo.git(`show ${commit}:count.txt ${commit}:first-round.txt`)).toMatch(/^42\n[abc]$/);
  }
  const records = (type) =>
    database.query(`SELECT count(*) FROM mouser_traces WHERE record::json->>'type' = '${type}'`);
  expect(["mouse.start", "mouse.round", "mouse.done"].map(records)).toEqual(["100", "200", "100"]);
  expect(database.query("SELECT count(*) FROM mouser_packs")).toBe("0");

  const moved = results.filter(({ attempts }) => attempts > 1);
  const log = `${b.output.stderr}${c.output.stderr}`;
  const delays = moved.map(
    ({ id }) => Date.parse(log.match(new RegExp(`(\\S+) ${id} (?:started|taken over)`))[1]) - killedAt,
  );
  expect(moved.some(({ commit }) => repo.git(`show ${commit}:first-round.txt`) === "a")).toBe(true);
  expect(Math.max(...delays)).toBeLessThan(15_000);
  expect(fs.readdirSync(a.tmp).filter((name) => name.startsWith("mouser-clone-"))).toEqual([]);
  console.log(`100 runs in ${seconds} s. ${moved.length} moved, the last after ${Math.max(...delays) / 1000} s.`);
});

it("hands a run on when its worker is told to stop", async () => {
  const { repo, a, id, startWorker, show, ended } = await heldInSecondRound();
  a.child.kill("SIGTERM");
  await a.ended;
  expect(await show(id)).toMatchObject({ state: "queued" });
  await startWorker("b");
  const { outcome, commit, trace } = await ended(id);
  expect(outcome).toBe("satisfied");
  expect(repo.git(`diff --name-only main ${commit}`)).toBe("count.txt\nfirst-round.txt");
  expect(ofType(trace, "mouse.round").map(({ kind }) => kind)).toEqual(["task", "fix"]);
});

it("takes nothing from a frozen worker that wakes after its run has moved on", async () => {
  const { repo, a, id, startWorker, show, ended } = await heldInSecondRound();
  a.child.kill("SIGSTOP");
  const b = await startWorker("b");
  await eventually(() => expect(b.output.stderr).toContain(`${id} taken over`));
  repo.write({ "../go": "" });
  a.child.kill("SIGCONT");
  const { commit } = await ended(id);
  await eventually(() => expect(a.output.stderr).toMatch(new RegExp(`${id} (?:was left|satisfied)`)));
  expect(repo.git(`reflog show --format=%H mouser/${id}`)).toBe(commit);
  expect(repo.git(`diff --name-only main ${commit}`)).toBe("count.txt\nfirst-round.txt");
  expect(ofType((await show(id)).trace, "mouse.done")).toHaveLength(1);
});

it("goes on through a restart of the database", async () => {
  const { repo, a, id, ended } = await heldInSecondRound();
  await postgres.stop();
  repo.write({ "../go": "" });
  await eventually(() => expect(a.output.stderr).toContain("cannot use the database"));
  await postgres.start();
  expect(await ended(id)).toMatchObject({ outcome: "satisfied" });
  expect(repo.branches()).toEqual([`mouser/${id}`]);
});
