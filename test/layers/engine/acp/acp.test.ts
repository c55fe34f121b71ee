import { fileURLToPath } from "node:url";
import { describe, expect, it } from "@effect/vitest";
import { mouser, startMouser } from "../../../support/command.ts";
import { eventually, expectDead } from "../../../support/processes.ts";
import { scratch } from "../../../support/scratch.ts";
import { DONE } from "../../workspace/verdicts.ts";

const AGENT = fileURLToPath(new URL("agent.mjs", import.meta.url));
const bash = (command, more = {}) => ({ call: { kind: "execute", rawInput: { command } }, ...more });
const edit = (path) => ({ call: { kind: "edit", locations: [{ path }] }, run: `echo edited > ${path}` });
const FIX = [bash("echo right > sum"), { say: DONE }];

const setUp = (script, policy = {}) => {
  const folder = scratch({
    sum: "wrong",
    ".mouse/policy.json": JSON.stringify({ verify: { checks: { unit: "grep -q right sum" } }, ...policy }),
    "../script.json": JSON.stringify(script),
  });
  const flags = ["--engine", "acp", "--agent-command", `"${process.execPath}" "${AGENT}" ../script.json`];
  const args = (...more) => [
    "run",
    "Fix sum",
    "--format",
    "text",
    ...flags,
    ...(more.includes("--model") ? [] : ["--model", "default"]),
    ...more,
  ];
  const log = (key) =>
    (folder.read("../script.json.log") ?? "")
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line))
      .filter((entry) => key in entry);
  const sent = (name) => log("method").filter(({ method }) => method === name);
  return { folder, flags, args, log, sent, run: (...more) => mouser(folder, args(...more)) };
};

describe("the ACP engine", () => {
  it.each([[[]], [["--exec-prefix", "env"]]])(
    "takes every round in one process and one session, with %j",
    async (where) => {
      const { run, sent } = setUp({ turns: [[{ say: DONE, cost: 0.25 }], [...FIX, { cost: 0.75 }]] });
      const ran = await run(...where);
      expect(ran, ran.stderr).toMatchObject({ exit: 0, stdout: expect.stringContaining("$0.75") });
      const prompts = sent("session/prompt");
      expect(prompts.map(({ params }) => params.sessionId)).toEqual(["s1", "s1"]);
      expect(prompts[1].pid).toBe(prompts[0].pid);
      await expectDead([prompts[0].pid]);
    },
  );

  it("takes for the reply only what follows the last tool call", async () => {
    const { run, sent } = setUp({ turns: [FIX.toReversed(), [{ say: DONE }]] });
    expect((await run()).exit).toBe(0);
    expect(sent("session/prompt")).toHaveLength(2);
  });

  it.each([
    [[], "reject_once"],
    [["--yolo"], "allow_once"],
  ])("answers from the policy, with %j", async (flags, asked) => {
    const listed = { call: { kind: "execute", rawInput: { command: ["bash", "-lc", "true && rm sum"], path: null } } };
    const moves = [
      bash("true; rm sum"),
      listed,
      bash("touch asked"),
      edit("locked"),
      edit("../outside"),
      edit(".env"),
      edit("free"),
    ];
    const { run, log } = setUp(
      { turns: [[...moves, ...FIX]] },
      { permissions: { bash: { "rm *": "deny", "touch *": "ask" }, edit: { locked: "deny" } } },
    );
    expect((await run(...flags)).exit).toBe(0);
    const [no, yes] = ["reject_once", "allow_once"];
    expect(log("answer").map(({ answer }) => answer)).toEqual([no, no, asked, no, no, no, yes, yes]);
  });

  it("puts requests to the terminal with --approve", async () => {
    const { folder, args, log } = setUp({ turns: [[bash("touch refused"), ...FIX]] });
    const { exit, stderr } = await mouser(folder, args("--approve"), { stdin: "n\ny\n" });
    expect([exit, stderr]).toEqual([0, expect.stringContaining("$ touch refused")]);
    expect(log("answer").map(({ answer }) => answer)).toEqual(["reject_once", "allow_once"]);
  });

  it("tells an agent that gives up at a refusal why, within the round", async () => {
    const { run, sent } = setUp({ turns: [[bash("rm sum")], FIX] }, { permissions: { bash: { "rm *": "deny" } } });
    expect(await run()).toMatchObject({ exit: 0, stdout: expect.stringContaining("1 round") });
    expect(sent("session/prompt")[1].params.prompt[0].text).toContain("falls under the rule `rm *`");
  });

  it("stops an agent that breaks a deny rule without asking", async () => {
    const { run } = setUp(
      { turns: [[bash("touch x", { asks: false }), ...FIX]] },
      { permissions: { bash: { "touch *": "deny" } } },
    );
    expect(await run()).toMatchObject({ exit: 1, stderr: expect.stringContaining("without asking") });
  });

  it("refuses every change in ask mode", async () => {
    const { folder, flags } = setUp({ turns: [[edit("sum"), bash("touch x"), { say: "It is wrong." }]] });
    await mouser(folder, ["trust"]);
    expect(await mouser(folder, ["ask", "Why?", "--yolo", "--format", "text", ...flags])).toMatchObject({
      exit: 0,
      stdout: "It is wrong.\n",
    });
    expect(folder.sh("git status --porcelain")).toBe("");
  });

  it("reviews in a session of its own, away from the repository", async () => {
    const { folder, run, sent } = setUp({
      turns: [[bash("rm a.test.js"), ...FIX], [{ say: "MOUSE_REVIEW: accept" }], [{ say: DONE }]],
    });
    folder.write({ "a.test.js": "test('a', () => {})" });
    expect((await run()).exit).toBe(0);
    expect(sent("session/new").map(({ params }) => params.cwd === folder.root)).toEqual([true, false]);
  });

  it("chooses the model, or says which there are", async () => {
    const { run, sent } = setUp({ turns: [FIX], models: ["small", "large"] });
    expect(await run("--model", "huge")).toMatchObject({ exit: 1, stderr: expect.stringContaining("small, large") });
    expect((await run("--model", "maker/large")).exit).toBe(0);
    expect(sent("session/set_config_option")).toMatchObject([{ params: { configId: "m", value: "large" } }]);
  });

  it.each(["SIGINT", "SIGKILL"])(
    "ends with all that it started on %s, and its session goes on later",
    async (signal) => {
      const { folder, args, log, run, sent } = setUp({ turns: [[{ hang: true }], FIX] });
      const { child, ended } = startMouser(folder, args());
      await eventually(() => expect(log("daemon")).toHaveLength(1));
      child.kill(signal);
      await ended;
      await expectDead(log("daemon").flatMap(({ pid, daemon }) => [pid, daemon]));
      expect(sent("session/cancel")).toHaveLength(signal === "SIGINT" ? 1 : 0);
      const resumed = await run("--session", "s1");
      expect([resumed.exit, sent("session/load").length]).toEqual([0, 1]);
      expect(resumed.stderr).not.toContain("replayed");
    },
  );

  it.each([
    [{ exit: 3 }, [], 1, "exited with 3: out of cheese"],
    [{ error: { code: -32000, message: "Authentication required" } }, [], 1, "Authentication required"],
    [{ hang: true }, ["--idle-timeout-sec", "1"], 1, "silent for 1 s"],
    [{}, ["--session", "old"], 1, "keeps no sessions"],
    [{}, ["--max-steps", "5"], 2, "does not count steps"],
    [{}, ["--max-tokens", "5"], 2, "does not count tokens"],
    [{}, ["--max-cost", "5"], 2, "does not count cost"],
    [{}, ["--profile", "bench"], 2, "is for OpenCode"],
  ])("names the cause of %j with %j", async (move, flags, exit, text) => {
    const { run } = setUp({ turns: [[move]], loadSession: false });
    expect(await run(...flags)).toMatchObject({ exit, stderr: expect.stringContaining(text) });
  });

  it("refuses an OpenCode that would not load the plugin", async () => {
    const { folder } = setUp({ turns: [] });
    const run = (command, env) =>
      mouser(folder, ["run", "Fix sum", "--model", "default", "--agent-command", command], { env });
    const refused = { exit: 1, stderr: expect.stringContaining("turns off plugins") };
    expect(await run("./opencode acp --pure", {})).toMatchObject(refused);
    expect(await run("./opencode acp", { OPENCODE_PURE: "1" })).toMatchObject(refused);
  });

  it("needs a command that exists, which doctor checks", async () => {
    const { folder, flags } = setUp({ turns: [] });
    const run = (...more) => mouser(folder, ["run", "Fix sum", "--model", "default", ...more]);
    expect(await run("--engine", "acp")).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining("needs --agent-command"),
    });
    expect(await run("--agent-command", "no-such-agent")).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining("not found"),
    });
    expect(await mouser(folder, ["doctor", ...flags])).toMatchObject({
      exit: 0,
      stdout: expect.stringContaining("scripted 1, protocol 1"),
    });
  });
});
