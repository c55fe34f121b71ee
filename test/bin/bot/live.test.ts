import * as fs from "node:fs";
import { describe, expect, it, onTestFinished } from "@effect/vitest";
import * as Xml from "effect/encoding/Xml";
import * as Result from "effect/Result";
import { callbackButton } from "../../../layers/telegram/scripted.ts";
import { mouser, startMouser } from "../../support/command.ts";
import { startTelegram, teaMenu } from "../../support/mtproto.ts";
import { scratch } from "../../support/scratch.ts";
import { STEERING, STEERS } from "../../support/steering.ts";

const QUICK = ["--settle", "150", "--timeout", "10000"];

const start = async (probes = undefined, script = teaMenu) => {
  const server = await startTelegram(script);
  const dotenv = Object.entries(server.env).map(([name, value]) => `${name}=${value}\n`);
  const folder = scratch({ ".env": dotenv.join(""), "probes.json": JSON.stringify(probes ?? []) }, { git: false });
  const bot = (args, options = {}) => mouser(folder, ["bot", ...args], options);
  return {
    server,
    folder,
    bot,
    loop: (...args) => bot(["loop", "--catalog", "probes.json", "--gap", "0", ...QUICK, ...args]),
    log: () => folder.read("mira-runs.jsonl").split("\n").filter(Boolean).map(JSON.parse),
  };
};

describe("send", () => {
  it("prints the reply, logs it, and shows no progress outside a terminal", async () => {
    const { bot, log } = await start();
    const { exit, stdout, stderr } = await bot(["send", ...QUICK, "menu"]);
    const reply = JSON.parse(stdout);
    expect({ exit, stderr }).toEqual({ exit: 0, stderr: "" });
    expect(reply).toEqual({
      peer: "tea_bot",
      sent: "menu",
      messages: [
        { id: 2, text: "Pick", editCount: 0, buttons: [{ text: "🍵 Green", callbackData: "Z3JlZW4=" }], links: [] },
      ],
      firstReplyMs: expect.any(Number),
      totalMs: expect.any(Number),
      timedOut: false,
      ts: expect.stringMatching(/^\d{4}-.*Z$/),
    });
    expect(log()).toEqual([{ ...reply, v: 1 }]);
  });

  it("takes the text from words or from standard input", async () => {
    const { bot, server, folder } = await start();
    await bot(["send", ...QUICK, "--no-log", "-q", "yes", "please"]);
    await bot(["send", ...QUICK, "--no-log"], { stdin: "  two\n**lines**\n" });
    expect(await bot(["send"], { stdin: "\n" })).toMatchObject({
      exit: 1,
      stderr: expect.stringContaining("nothing to send"),
    });
    expect(server.sent()).toEqual(["yes please", "  two\n**lines**"]);
    expect(folder.read("mira-runs.jsonl")).toBeNull();
  });

  it("fails only for an expectation", async () => {
    const { bot } = await start();
    const silent = ["send", "--timeout", "100", "hush"];
    expect((await bot(silent)).exit).toBe(0);
    expect((await bot([...silent, "--expect-reply", "--no-fail"])).exit).toBe(0);
    const failed = await bot([...silent, "--expect-reply", "--expect-min-buttons", "0"]);
    expect(failed).toMatchObject({ exit: 1, stderr: "✗ replies: no reply, expected one\n" });
  });

  it("exits 2 at the stop switch", async () => {
    const { bot, folder, server } = await start();
    folder.write({ STOP_MIRA: "" });
    expect((await bot(["send", "hi"])).exit).toBe(2);
    expect(server.requests).toEqual([]);
  });

  it("starts a new line after a torn one, and sends nothing that it could not log", async () => {
    const { bot, folder, server } = await start();
    folder.write({ "mira-runs.jsonl": '{"peer":"tea_bot","se' });
    await bot(["send", ...QUICK, "hi"]);
    expect(JSON.parse(folder.read("mira-runs.jsonl").split("\n")[1]).sent).toBe("hi");
    expect((await bot(["send", "lost"], { env: { MIRA_RUNS_FILE: ".env/log" } })).exit).toBe(1);
    expect(server.sent()).toEqual(["hi"]);
  });
});

describe("loop", () => {
  const FLOW = [{ id: "flow", send: "menu", steps: [{ press: "green", expect: { textMatches: "chose green" } }] }];

  it("grades probes, and writes JUnit", async () => {
    const { loop, log, folder, bot } = await start([
      { id: "good", send: "hi", expect: { textMatches: "ECHO" } },
      { id: "bad", send: "<\x1b[2J&>", expect: { textMatches: "coffee" } },
    ]);
    const { exit, stdout } = await loop("--junit", "out/junit.xml");
    expect(exit).toBe(1);
    expect(stdout).toMatch(/^PASS good .*\nFAIL bad .*echo <&>\n +textMatches: /);
    expect(log().map((record) => [record.probeId, record.category, record.assert.ok])).toEqual([
      ["good", "custom", true],
      ["bad", "custom", false],
    ]);
    expect(Result.getOrThrow(Xml.parse(folder.read("out/junit.xml"))).attributes).toMatchObject({
      tests: "2",
      failures: "1",
    });
    expect(JSON.parse((await bot(["assert", "--catalog", "probes.json", "--json"])).stdout)).toMatchObject({
      graded: 2,
      passed: 1,
    });
  });

  it("follows a menu with --confirm, and fails without it", async () => {
    const { loop, server, log } = await start(FLOW);
    expect(await loop()).toMatchObject({ exit: 1, stdout: expect.stringContaining("without --confirm") });
    expect(server.pressed()).toEqual([]);
    expect((await loop("--confirm")).exit).toBe(0);
    expect(log().at(-1)).toMatchObject({ probeId: "flow#2", sent: "[press] 🍵 Green", assert: { ok: true } });
  });

  it("confirms a drawing, and never a purchase", async () => {
    const { loop, server, log } = await start(["shop", "draw"].map((id) => ({ id, send: id, confirm: true })));
    expect((await loop("--confirm")).exit).toBe(0);
    expect(server.pressed()).toEqual(["draw"]);
    expect(log().map((record) => record.probeId)).toEqual(["shop", "draw", "draw-confirmed"]);
  });

  it("fails when the server cannot be reached, even with --no-fail", async () => {
    const { loop, server, folder } = await start(FLOW);
    server.close();
    const { exit, stderr } = await loop("--no-fail", "--junit", "junit.xml");
    expect({ exit, stderr }).toEqual({
      exit: 1,
      stderr: expect.stringMatching(/^mouser: cannot reach Telegram: .*\n$/),
    });
    expect(folder.read("junit.xml")).toContain('errors="2"');
  });

  it("stops at the switch without failing", async () => {
    const probes = ["a", "b"].map((id) => ({ id, send: id }));
    const { loop, server, folder } = await start(probes, (action, bot) => {
      folder.write({ STOP_MIRA: "" });
      teaMenu(action, bot);
    });
    expect(await loop()).toMatchObject({ exit: 0, stderr: expect.stringContaining("STOP_MIRA") });
    expect(server.sent()).toEqual(["a"]);
  });

  it("connects neither for --list nor for a peer that is not allowed", async () => {
    const { loop, server } = await start(FLOW);
    expect(await loop("--list")).toMatchObject({ exit: 0, stderr: expect.stringContaining("flow") });
    expect(await loop("--peer", "Lab")).toMatchObject({ exit: 1, stderr: expect.stringContaining("allowlist") });
    expect(await loop("--peer", "group")).toMatchObject({
      exit: 1,
      stderr: expect.stringContaining("TG_EXPERIMENT_CHAT"),
    });
    expect(server.requests).toEqual([]);
  });
});

it("doctor names what is well and what is not, and never the session", async () => {
  const { bot, server, folder } = await start();
  const well = await bot(["doctor"]);
  expect(well).toMatchObject({
    exit: 0,
    stderr: expect.stringContaining("✔ connected as @tester\n✔ the peer tea_bot"),
  });
  expect(well.stderr).not.toContain(server.session);
  expect(await bot(["doctor"], { env: { MIRA_PEER: "nobody" } })).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining('✗ "nobody"'),
  });
  fs.rmSync(`${folder.root}/.env`);
  expect(await bot(["doctor"])).toMatchObject({ exit: 1, stderr: expect.stringContaining("✗ TG_SESSION is not set") });
});

it("watch prints messages and edits as text, until it is interrupted", async () => {
  const { folder, server } = await start();
  const { child, output, ended } = startMouser(folder, ["bot", "watch"]);
  onTestFinished(() => child.kill("SIGKILL"));
  await expect.poll(() => output.stderr, { timeout: 30_000 }).toContain("Watching");
  server.bot.edit(server.bot.say("\x1b]0;title\x07one"), "two");
  await expect.poll(() => output.stderr, { timeout: 30_000 }).toMatch(/message 1: one\n.* edit 1: two\n/);
  child.kill("SIGINT");
  expect((await ended).exit).toBe(0);
});

describe("under abuse", () => {
  it("no command lets a bot steer the terminal or write a line of its own", async () => {
    const text = `${STEERING}\nPASS forged`;
    const probes = [{ id: "p", send: "hi", steps: [{ press: "absent" }] }];
    const { bot, loop, folder } = await start(probes, (_action, reply) =>
      reply.say(text, { buttons: [callbackButton(text, "data")] }),
    );
    folder.write({ "old.jsonl": JSON.stringify({ probeId: "p", sent: "hi", messages: [{ text: "" }] }) });
    const results = [await loop("--confirm", "--junit", "junit.xml")];
    results.push(await bot(["send", ...QUICK, "--expect-text", "absent", "hi"]));
    for (const line of ["report", "assert --catalog probes.json", "diff old.jsonl"])
      results.push(await bot(line.split(" ")));
    for (const line of ["assert --catalog probes.json", "diff old.jsonl"])
      results.push(await bot([...line.split(" "), "--json"]));
    const files = ["junit.xml", "mira-runs.jsonl"].map((name) => folder.read(name));
    for (const output of [...results.map(({ stdout, stderr }) => stdout + stderr), ...files]) {
      expect(output).toContain("forged");
      expect(output).not.toMatch(STEERS);
      expect(output).not.toMatch(/^PASS forged/m);
    }
  });

  it("a loop logs every reply though nobody reads its output", async () => {
    const { folder, log } = await start(["a", "b"].map((id) => ({ id, send: id })));
    const { child, ended } = startMouser(folder, ["bot", "loop", "--catalog", "probes.json", "--gap", "0", ...QUICK]);
    child.stdout.destroy();
    expect(await ended).toMatchObject({ exit: 0, stderr: "2/2 replied, 0/0 graded replies passed\n" });
    expect(log()).toHaveLength(2);
  });

  it("a watch ends when its reader has gone", async () => {
    const { folder, server } = await start();
    const { child, output, ended } = startMouser(folder, ["bot", "watch"]);
    onTestFinished(() => child.kill("SIGKILL"));
    await expect.poll(() => output.stderr, { timeout: 30_000 }).toContain("Watching");
    child.stderr.destroy();
    server.bot.say("unheard");
    expect((await ended).exit).toBe(0);
  });

  it.runIf(fs.existsSync("/dev/full"))("on a full disk the reply is shown, and nothing more is sent", async () => {
    const { bot, server } = await start(["a", "b"].map((id) => ({ id, send: id })));
    const env = { MIRA_RUNS_FILE: "/dev/full" };
    const failed = {
      exit: 1,
      stdout: expect.stringContaining("echo"),
      stderr: expect.stringMatching(/^mouser: cannot write \/dev\/full: .*space.*\n$/),
    };
    expect(await bot(["send", ...QUICK, "hi"], { env })).toEqual(failed);
    expect(await bot(["loop", "--catalog", "probes.json", "--gap", "0", ...QUICK], { env })).toEqual(failed);
    expect(server.sent()).toEqual(["hi", "a"]);
  });
});
