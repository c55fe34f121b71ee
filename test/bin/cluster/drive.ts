import * as fs from "node:fs";
import { expect, onTestFinished, vi } from "@effect/vitest";
import { mouser, startMouser } from "../../support/command.ts";
import { modelServer } from "../../support/modelServer.ts";
import { DONE, remoteRepository } from "../../support/remote.ts";

export const KEY = "sk-scripted-0123456789abcdef";

export const eventually = (check, timeout = 60_000) => vi.waitFor(check, { timeout, interval: 100 });

export const jsonLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

export const promptsOf = ({ messages }) => messages.filter(({ role }) => role === "user").map(({ content }) => content);

/** A scripted turn: one command, and then the audit. */
export const runs = (body, command, reply = DONE) =>
  body.messages.at(-1).role === "tool" ? { text: reply } : { calls: [["bash", { command }]] };

/** A database, a repository and a scripted model. Each worker has a home and a temporary folder of its own. */
export const openCluster = async (postgres, answer, files = undefined) => {
  const database = postgres.newDatabase();
  const repo = remoteRepository(files);
  const model = await modelServer(answer);
  const env = { MOUSE_DATABASE_URL: database.url, OPENAI_API_KEY: KEY };
  const command = (...args) => mouser(repo, args, { env });

  const startWorker = async (name, ...flags) => {
    const tmp = `${repo.base}/tmp-${name}`;
    fs.mkdirSync(tmp);
    const own = { OPENAI_BASE_URL: model.url, TMPDIR: tmp, MOUSE_HOME: `${repo.base}/home-${name}`, WORKER: name };
    const args = ["worker", "--database", database.url, "--name", name, "--model", "openai/scripted", ...flags];
    const worker = startMouser(repo, args, { env: { ...env, ...own, DATABASE_URL: database.url } });
    onTestFinished(() => {
      worker.child.kill("SIGKILL");
      return worker.ended;
    });
    await eventually(() => expect(worker.output.stderr).toContain("is ready"));
    return { ...worker, tmp };
  };

  const submitArgs = ["submit", "--repo", repo.url];
  const show = async (id) => JSON.parse((await command("runs", "show", id, "--format", "json")).stdout);
  return {
    database,
    repo,
    model,
    command,
    startWorker,
    show,
    submit: async (...args) => (await command(...submitArgs, ...args)).stdout.trim().split("\n"),
    submitAndWait: (...args) => command(...submitArgs, "--wait", ...args),
    ended: async (id) => {
      await eventually(() => expect(database.query(`SELECT result FROM mouser_runs WHERE id = '${id}'`)).not.toBe(""));
      return show(id);
    },
  };
};
