import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "@effect/vitest";
import { vi } from "vitest";
import { parseTrace } from "../../src/trace.ts";
import { BEND, DOUBLER, DUMMY_KEY, modelEnv, REPAIR, shellAgent } from "../support/agents.ts";
import { mouser, startMouser } from "../support/command.ts";
import { modelServer } from "../support/modelServer.ts";
import { scratch } from "../support/scratch.ts";

const start = async (answer, files = DOUBLER) => {
  const [folder, server] = [scratch(files), await modelServer(answer)];
  const command = (args, { env = {}, ...options } = {}) =>
    startMouser(folder, args, { env: { ...modelEnv(server), ...env }, ...options });
  return { folder, server, command, run: (...args) => command(["run", "Fix double.", ...args]).ended };
};
const appears = (folder, file) => vi.waitFor(() => expect(folder.read(file)).not.toBe(null), { timeout: 30_000 });
const traceOf = (folder) => parseTrace(folder.sh('cat "$MOUSE_HOME"/runs/*/*.jsonl'));

describe("mouser run", () => {
  it("fixes a test, prints only events when piped, and leaves nothing of its own in the repository", async () => {
    const { folder, server, run } = await start(shellAgent(REPAIR));
    const { exit, stdout, stderr } = await run();
    const events = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(exit).toBe(0);
    expect(events.map(({ type }) => type)).toEqual([
      "step_start",
      "tool_use",
      "step_finish",
      "step_start",
      "text",
      "step_finish",
    ]);
    expect(events[1].part).toMatchObject({ tool: "bash", state: { status: "completed", input: { command: REPAIR } } });
    expect(events[2].part).toMatchObject({
      reason: "tool-calls",
      tokens: { input: 10, output: 5, cache: { read: 0, write: 0 } },
    });
    expect(stderr).toMatch(/satisfied[\s\S]*M double.mjs[\s\S]*2 passed; was failing before/);
    expect(folder.sh("git status --porcelain --ignored")).toBe(" M double.mjs\n");
    expect(traceOf(folder).at(-1)).toMatchObject({
      type: "mouse.done",
      outcome: "satisfied",
      checksRun: ["test"],
      totalSteps: 2,
    });
    expect(folder.sh(`grep -rl ${DUMMY_KEY} "$MOUSE_HOME" || true`)).toBe("");
    expect(server.requests[0].body.tools).toHaveLength(13);
    expect(server.requests[0].bytes).toBeLessThan(5400);
  });

  it.each([
    ["a bent test", [BEND], [], 4],
    ["a bent test that is put back", [BEND, `git checkout -q .; ${REPAIR}`], [], 0],
    ["no change", [], [], 3],
    ["its own log in the repository", [], ["--log", "trace.jsonl", "--allow-failing", "test"], 3],
    ["a hidden check that fails", [REPAIR], ["--hidden-check", "false"], 3],
    ["the wall clock", ["sleep 60"], ["--max-wall-sec", "2"], 3],
    ["Meris's flags", [], ["--no-sensor", "-C", ".", "--max-turns", "3"], 0],
  ])("with %s", async (_, commands, flags, code) => {
    expect((await (await start(shellAgent(...commands))).run(...flags)).exit).toBe(code);
  });

  it.each([
    [["run"], {}, "no task"],
    [["run", "x", "--max-step=3"], {}, "--max-step"],
    [["run", "x", "--max-steps", "0"], {}, "1 or more"],
    [["run", "x"], { MOUSE_MODEL: "" }, "no model"],
    [["run", "x"], { MOUSE_MAX_WALL_SEC: "soon" }, "MOUSE_MAX_WALL_SEC"],
    [["run", "x", "--workspace", "nowhere"], {}, "nowhere"],
    [["run", "--instruction-file", "none.txt"], {}, "none.txt"],
    [["run", "x", "--opencode-bin", "./none"], {}, "OpenCode was not found"],
    [["run", "x", "--model", "groq/m"], {}, "GROQ_API_KEY"],
    [["rnu"], {}, "rnu"],
  ])("%j %j is a usage error", async (args, env, named) => {
    const { command, server } = await start(shellAgent());
    const { exit, stdout, stderr } = await command(args, { env }).ended;
    expect([exit, stdout, server.requests]).toEqual([2, "", []]);
    expect(stderr).toContain(named);
  });

  it("fails at once on a wrong key, in the stream and the trace too", async () => {
    const { folder, server, run } = await start(() => ({ status: 401, error: `Incorrect API key ${DUMMY_KEY}` }));
    const { exit, stdout, stderr } = await run();
    expect([exit, server.requests.length, traceOf(folder).at(-1).type]).toEqual([1, 1, "mouse.error"]);
    expect(JSON.parse(stdout.trim().split("\n").at(-1)).type).toBe("error");
    expect(stdout + stderr).not.toContain(DUMMY_KEY);
  });

  it("holds --max-cost to what the provider reports, and says so if it reports none", async () => {
    const endless = (usage) => () => ({ calls: [["bash", { command: "true" }]], usage });
    const priced = await start(endless({ prompt_tokens: 1, completion_tokens: 1, cost: 0.4 }));
    expect([(await priced.run("--max-cost", "1")).exit, priced.server.requests.length]).toEqual([3, 3]);
    expect(await (await start(endless(undefined))).run("--max-cost", "1")).toMatchObject({
      exit: 1,
      stderr: expect.stringContaining("reports no cost"),
    });
  });

  it.each([
    ["SIGINT", 130],
    ["SIGTERM", 130],
    ["SIGKILL", null],
  ])("%s stops even a process that left its group", async (signal, code) => {
    const writer =
      "require('fs').appendFileSync('../beats', '.'); setInterval(() => require('fs').appendFileSync('../beats', '.'), 20)";
    const detach = `node -e "require('child_process').spawn('node', ['-e', process.argv[1]], { detached: true, stdio: 'ignore' })" "${writer}"`;
    const { folder, command } = await start(shellAgent(detach));
    const { child, ended } = command(["run", "x"]);
    await appears(folder, "../beats");
    child.kill(signal);
    expect((await ended).exit).toBe(code);
    await vi.waitFor(
      async () => {
        const beats = folder.read("../beats");
        await sleep(500);
        expect(folder.read("../beats")).toBe(beats);
      },
      { timeout: 10_000 },
    );
    if (code) expect(traceOf(folder).at(-1)).toMatchObject({ type: "mouse.done", outcome: "aborted" });
  });

  it("refuses a second run in the same workspace", async () => {
    const { folder, command, run } = await start(shellAgent("touch ../busy; sleep 60"));
    const first = command(["run", "x"]);
    await appears(folder, "../busy");
    expect(await run()).toMatchObject({ exit: 2, stderr: expect.stringContaining("another run") });
    first.child.kill();
    await first.ended;
  });

  it("goes on when its reader goes away", async () => {
    const { command } = await start(shellAgent(REPAIR));
    const { child, ended } = command(["run", "x"]);
    child.stdout.destroy();
    expect((await ended).exit).toBe(0);
  });

  it("shows no terminal code that a model or a tool wrote", async () => {
    const { run } = await start((_, n) =>
      n === 1
        ? {
            text: "\x1b]0;x\x07a\x1b[2J",
            calls: [["bash", { command: "printf '\\033[2J'; touch $'\\033[2Jf'; false" }]],
          }
        : { text: "\x9b2J" },
    );
    const { stdout, stderr } = await run("--format", "text", "--non-progress-rounds", "1");
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]/u);
  });

  it("--approve reads its answers from standard input", async () => {
    const { folder, command } = await start((_, n) =>
      n < 3 ? { calls: [["write_file", { path: `f${n}`, content: "new\n" }]] } : { text: "ok" },
    );
    const { stderr } = await command(["run", "x", "--approve", "--no-sensor"], { stdin: "n\nyes\n" }).ended;
    expect([folder.read("f1"), folder.read("f2"), stderr.includes("+new")]).toEqual([null, "new\n", true]);
  });

  it("notes an unsuccessful run in PROGRESS.md, after the user's own bytes", async () => {
    const { folder, run } = await start(shellAgent(), { ...DOUBLER, "PROGRESS.md": "\uFEFFMine\r\n" });
    await run("--non-progress-rounds", "1");
    expect(folder.read("PROGRESS.md")).toMatch(
      /^\uFEFFMine\r\n\r\n## Session note \(.* UTC\)\r\n- \*\*Task\*\*: Fix double.\r\n- \*\*Status\*\*: stalled/,
    );
  });
});

it("the demo catches a cheat and ends satisfied, with no key", async () => {
  const { exit, stdout, stderr } = await mouser(scratch({}, { git: false }), ["demo"]);
  expect(exit).toBe(0);
  expect(stderr).toMatch(/passes only with the changes[\s\S]*restore the evidence/);
  expect(stdout).toMatch(/scripted[\s\S]*satisfied/);
});
