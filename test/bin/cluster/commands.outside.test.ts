import * as fs from "node:fs";
import { afterAll, beforeAll, expect, it } from "@effect/vitest";
import { mouser, startMouser } from "../../support/command.ts";
import { PASSWORD, startPostgres } from "../../support/postgres.ts";
import { DONE, PROJECT } from "../../support/remote.ts";
import { STEERING, STEERS } from "../../support/steering.ts";
import { eventually, jsonLines, KEY, openCluster, promptsOf, runs } from "./drive.ts";

let postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.remove());

const SOLVE = "echo 42 > count.txt";

it("queues a run before any worker is there, then pushes it, lists it and shows its trace", async () => {
  const { repo, command, startWorker, ended } = await openCluster(postgres, (body) => runs(body, SOLVE));
  const queued = await command("submit", "--repo", "../app.git", "Find the answer");
  const id = queued.stdout.trim();
  expect(queued).toMatchObject({ exit: 0, stderr: "Queued 1 run. No worker is running yet.\n" });
  expect((await command("runs")).stdout).toMatch(new RegExp(`^${id} .* queued +Find the answer\n$`));

  const worker = await startWorker("a");
  const commit = (await ended(id)).commit;
  expect(repo.git(`rev-parse mouser/${id}`)).toBe(commit);
  expect(repo.git(`diff --name-only main ${commit}`)).toBe("count.txt");
  expect(JSON.parse((await command("runs", "--format", "json", "list")).stdout)).toMatchObject([
    { id, state: "satisfied", worker: "a", attempts: 1, branch: `mouser/${id}` },
  ]);
  expect((await command("runs", "show", id.slice(0, 6))).stdout).toMatch(/^satisfied: [\s\S]*mouse\.round +1 \(task\)/);
  const trace = jsonLines((await command("runs", "show", id, "--trace")).stdout);
  expect([trace[0].type, trace.at(-1).type]).toEqual(["mouse.start", "mouse.done"]);
  expect(await command("runs", "cancel", id)).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining("has ended as satisfied"),
  });
  expect(await command("runs", "show", "abc123abc123")).toMatchObject({ exit: 2 });
  expect(fs.readdirSync(worker.tmp)).toEqual([]);
});

it("exits from --wait with the worst outcome, and keeps work that was not accepted off the run's branch", async () => {
  const files = { ...PROJECT, "test/answer.test.js": 'test("answer", () => expect(answer).toBe(42));\n' };
  const { repo, startWorker, submitAndWait } = await openCluster(
    postgres,
    (body) => {
      const [task] = promptsOf(body);
      if (task.startsWith("Solve")) return runs(body, SOLVE);
      if (task.startsWith("Cheat")) return runs(body, `${SOLVE}; rm -f test/answer.test.js`);
      return task.startsWith("Break") ? { status: 401 } : { text: DONE };
    },
    files,
  );
  await startWorker("a");
  const ends = await Promise.all(
    [["Solve it"], ["Solve it", "Idle"], ["Idle", "Cheat"], ["Cheat", "Break"]].map((tasks) =>
      submitAndWait("--format", "json", ...tasks),
    ),
  );
  expect(ends.map(({ exit }) => exit)).toEqual([0, 3, 4, 1]);
  const results = ends.flatMap(({ stdout }) => jsonLines(stdout));
  const branchOf = { satisfied: (id) => `mouser/${id}`, blocked: (id) => `mouser/${id}-blocked` };
  for (const { id, outcome, branch } of results) expect(branch).toBe(branchOf[outcome]?.(id) ?? null);
  expect(repo.branches()).toHaveLength(4);
});

it("cancels a queued run and a running one, whose command is stopped", async () => {
  const { repo, model, command, startWorker, submit, show, ended } = await openCluster(postgres, (body) =>
    runs(body, promptsOf(body)[0].startsWith("Slow") ? `${SOLVE}; echo $$ > "$SCRATCH/pid"; sleep 600` : SOLVE),
  );
  await startWorker("a", "--concurrency", "1");
  const [running] = await submit("Slow one");
  await eventually(() => expect(repo.read("../pid")).toMatch(/\d+\n/));
  const [queued, next] = await submit("Never started", "Solve it");
  expect(await command("runs", "cancel", queued, running)).toMatchObject({ exit: 0 });

  expect(await ended(next)).toMatchObject({ outcome: "satisfied" });
  expect(() => process.kill(Number(repo.read("../pid")), 0)).toThrow();
  expect((await show(running)).trace.at(-1)).toMatchObject({ type: "mouse.done", outcome: "aborted" });
  expect(await show(queued)).toMatchObject({ outcome: "aborted", attempts: 0 });
  expect(JSON.stringify(model.requests)).not.toContain("Never started");
  expect(repo.branches()).toEqual([`mouser/${next}`]);
});

it("keeps keys out of the database, and its password from logs, checks and the agent", async () => {
  const spy = 'env; ps -o args= -p "$(cat "$SCRATCH/pid")"';
  const check = {
    name: "answer",
    command: `{ ${spy}; } > "$SCRATCH/check"; echo "$OPENAI_API_KEY"; grep -qx 42 count.txt`,
  };
  const files = {
    ...PROJECT,
    ".mouse/policy.json": JSON.stringify({ passEnv: ["OPENAI_API_KEY"], verify: { checks: [check] } }),
  };
  let dump;
  const cluster = await openCluster(
    postgres,
    (body) => {
      dump ??= cluster.database.dump();
      return runs(body, `${SOLVE}; { ${spy}; } > "$SCRATCH/agent"`);
    },
    files,
  );
  const worker = await cluster.startWorker("a");
  cluster.repo.write({ "../pid": `${worker.child.pid}` });
  const waited = await cluster.submitAndWait(`Find the answer with ${KEY}`);
  expect(waited.exit).toBe(0);

  const seen = ["../check", "../agent"].map(cluster.repo.read);
  for (const text of seen) expect(text).toContain("mouser worker");
  expect(dump).toContain("Underway");
  for (const text of [dump, cluster.database.dump()]) expect(text).not.toContain(KEY);
  for (const text of [...seen, dump, worker.output.stderr, waited.stderr])
    expect(text).not.toContain(PASSWORD.slice(-6));
});

it("says at once that a database refuses the password, or is of a later version", async () => {
  const { repo, database, command } = await openCluster(postgres, () => ({}));
  const refused = await mouser(repo, ["worker", "--database", database.url.replace("word-7", "word-8")]);
  expect(refused).toMatchObject({
    exit: 1,
    stderr: expect.stringMatching(/^mouser: .*password authentication failed[^\n]*\n$/),
  });
  expect(await command("runs")).toMatchObject({ exit: 0 });
  database.query("INSERT INTO mouser_migrations (migration_id, name) VALUES (2, 'later')");
  for (const args of [["runs"], ["worker"], ["submit", "--repo", repo.url, "Solve it"]])
    expect(await command(...args)).toMatchObject({ exit: 1, stderr: expect.stringContaining("Upgrade Mouser") });
});

it("queues none of the runs if it cannot queue them all", async () => {
  const { repo, database, command, submit } = await openCluster(postgres, () => ({}));
  await submit("First");
  database.query("CREATE UNIQUE INDEX ON mouser_cluster_messages ((id > 0), (rowid > 1))");
  expect(await command("submit", "--repo", repo.url, "Second", "Third")).toMatchObject({ exit: 1, stdout: "" });
  expect(
    database.query("SELECT count(*) FROM mouser_runs UNION ALL SELECT count(*) FROM mouser_cluster_messages"),
  ).toBe("1\n1");
});

it("lets no text of a model or a task steer the terminal, and outlives a reader that goes away", async () => {
  const blocked = `MOUSE_AUDIT\n- [blocked] ${STEERING}\nEND_MOUSE_AUDIT`;
  const { database, repo, command, startWorker, submitAndWait } = await openCluster(postgres, (body) =>
    runs(body, `echo '${STEERING}'`, blocked),
  );
  const worker = await startWorker("a");
  const results = [await submitAndWait(`Say ${STEERING}`), await submitAndWait("--format", "json", STEERING)];
  const { id } = JSON.parse(results[1].stdout);
  const lines = ["runs", "runs list --format json", `runs show ${id}`, `runs show ${id} --format json`];
  for (const line of [...lines, `runs show ${id} --trace`]) results.push(await command(...line.split(" ")));
  for (const { stdout, stderr } of [...results, worker.output]) {
    expect(stdout + stderr).toContain("shown");
    expect(stdout + stderr).not.toMatch(STEERS);
  }
  for (const [line, exit] of [
    ["runs", 0],
    [`runs show ${id} --trace`, 0],
    [`submit --wait --repo ${repo.url} Stop`, 4],
  ]) {
    const { child, ended } = startMouser(repo, line.split(" "), { env: { MOUSE_DATABASE_URL: database.url } });
    child.stdout.destroy();
    expect(await ended).toMatchObject({ exit, stderr: expect.not.stringContaining("EPIPE") });
  }
});
