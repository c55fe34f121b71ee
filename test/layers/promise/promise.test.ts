import { spawnSync } from "node:child_process";
import { beforeEach, describe, expect, it, onTestFinished } from "@effect/vitest";
import { vi } from "vitest";
import { run, verify } from "../../../layers/promise/index.ts";
import { NO_TOKENS } from "../../../services/Tokens.ts";
import { eventually, expectDead } from "../../support/processes.ts";
import { scratch } from "../../support/scratch.ts";
import { DONE, scriptedAgent } from "../workspace/verdicts.ts";

const FILES = { ".mouse/policy.json": '{"verify":{"checks":{"unit":"grep -q right sum"}}}', sum: "wrong" };
const task = "Fix sum";
let folder;

beforeEach(() => {
  folder = scratch(FILES);
  vi.stubEnv("MOUSE_HOME", folder.env.MOUSE_HOME);
  onTestFinished(() => void vi.unstubAllEnvs());
});

const writing = (...texts) => ({
  turn: async ({ workspace }) => {
    await workspace.writeFile("sum", texts.shift() ?? "right");
    return DONE;
  },
});

const hostOf = (calls = []) => ({
  root: folder.root,
  exec: async ([program, ...args], { cwd, env, stdin }) => {
    calls.push(args);
    const { stdout, stderr, status } = spawnSync(program, args, { cwd, env: { ...folder.env, ...env }, input: stdin });
    return { stdout, stderr, code: status };
  },
});

describe("run", () => {
  it("gives its events in order, even to a reader that comes late", async () => {
    const job = run({ task, workspace: folder.root, engine: writing() });
    expect(await job.result).toMatchObject({ outcome: "satisfied", rounds: 1, changed: ["sum"], findings: [] });
    const tags = [];
    for await (const { _tag } of job) if (_tag !== "Engine" && _tag !== "Notice") tags.push(_tag);
    expect(tags).toEqual(["CheckStart", "CheckEnd", "RoundStart", "CheckStart", "CheckEnd", "RoundEnd"]);
  });

  it("goes on when its reader leaves", async () => {
    const job = run({ task, workspace: folder.root, engine: writing() });
    for await (const _ of job) break;
    expect((await job.result).outcome).toBe("satisfied");
  });

  it("uses the native engine in a host's workspace, with the host's keys and approval", async () => {
    const { env } = await scriptedAgent(
      ["write_file", { path: "sum", content: "right" }],
      ["bash", { command: "touch no" }],
    );
    const policy = { ...JSON.parse(FILES[".mouse/policy.json"]), permissions: { write: "ask", bash: "ask" } };
    const approve = ({ tool }) => (tool === "bash" ? undefined : "yes");
    const { result } = run({ task, workspace: hostOf(), env, policy, approve });
    expect(await result).toMatchObject({ outcome: "satisfied", changed: ["sum"] });
  });

  it("takes at most five round trips a round, besides the checks and the agent's own", async () => {
    const calls = [];
    const marks = [];
    const texts = ["one", "two", "right"];
    const turn = () => {
      marks.push(calls.length);
      folder.write({ sum: texts.shift() });
      return DONE;
    };
    expect((await run({ task, workspace: hostOf(calls), engine: { turn } }).result).rounds).toBe(3);
    const rounds = [calls.slice(marks[0], marks[1]), calls.slice(marks[1], marks[2])];
    for (const round of rounds)
      expect(round.filter((args) => !args.includes("grep -q right sum")).length).toBeLessThanOrEqual(5);
  });

  it("stops an engine that streams events at the step budget", async () => {
    let signal;
    async function* turn(given) {
      signal = given.signal;
      while (true) yield { _tag: "Step", tokens: NO_TOKENS, final: false, ranCommand: false };
    }
    const { result } = run({
      task,
      workspace: folder.root,
      engine: { turn, counts: { steps: true } },
      budget: { maxTotalSteps: 3 },
    });
    expect(await result).toMatchObject({ outcome: "step_budget", totalSteps: 3 });
    expect(signal.aborted).toBe(true);
  });

  it("ends as aborted, with the agent's commands dead, though the engine ignores the signal", async () => {
    const controller = new AbortController();
    const turn = ({ workspace }) => {
      workspace.exec("echo edit > sum; echo $$ > ../pid; exec sleep 100").catch(() => {});
      return new Promise(() => {});
    };
    const { result } = run({ task, workspace: folder.root, engine: { turn }, signal: controller.signal });
    await eventually(() => expect(folder.read("../pid")).toMatch(/\n/));
    await expect(run({ task, workspace: folder.root, engine: writing() }).result).rejects.toThrow("another run");
    controller.abort();
    expect((await result).outcome).toBe("aborted");
    await expectDead([folder.read("../pid").trim()]);
  });

  it("starts nothing with a signal that is already aborted", async () => {
    const calls = [];
    const { result } = run({ task, workspace: hostOf(calls), engine: writing(), signal: AbortSignal.abort() });
    expect([(await result).outcome, calls]).toEqual(["aborted", []]);
  });

  it.each([
    [{ policy: { loop: { maxStep: 1 } } }, "PolicyError", "loop.maxStep"],
    [{ engine: { turn: () => Promise.reject(new Error("boom")) } }, "EngineError", "boom"],
    [{ engine: { turn: () => {} } }, "EngineError", "as a string"],
    [{ budget: { maxCost: 1 } }, "UsageError", "does not count cost"],
    [{ task: undefined }, "UsageError", "no task"],
    [{ workspace: { root: "/", exec: () => ({ stdout: "" }) } }, "WorkspaceError", "no exit code"],
  ])("rejects %j, in its result and in its events", async (options, _tag, text) => {
    const job = run({ task, workspace: folder.root, engine: writing(), ...options });
    const error = { _tag, message: expect.stringContaining(text) };
    await expect(job.result).rejects.toMatchObject(error);
    await expect(
      (async () => {
        for await (const _ of job);
      })(),
    ).rejects.toMatchObject(error);
  });
});

describe("verify", () => {
  it("judges a tree, and rejects with the reason of an abort", async () => {
    expect((await verify({ workspace: { root: folder.root, prefix: "env" } }).result).outcome).toBe("failing");
    await expect(verify({ workspace: folder.root, signal: AbortSignal.abort("stop") }).result).rejects.toBe("stop");
  });
});
