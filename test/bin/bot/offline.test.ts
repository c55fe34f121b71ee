import * as fs from "node:fs";
import * as path from "node:path";
import { expect, it } from "@effect/vitest";
import { BIN, mouser, startMouser } from "../../support/command.ts";
import { scratch } from "../../support/scratch.ts";

const record = (rest = {}) => ({
  peer: "tea_bot",
  sent: "hi",
  messages: [{ id: 7, text: "Hello", editCount: 0, buttons: [], links: [] }],
  firstReplyMs: 900,
  totalMs: 5900,
  timedOut: false,
  ts: "2026-01-05T10:00:00.000Z",
  probeId: "core-model",
  ...rest,
});
const SILENT = { messages: [], firstReplyMs: null, timedOut: true };
const jsonl = (...records) => records.map((one) => `${JSON.stringify(one)}\n`).join("");

const start = (files = {}) => {
  const folder = scratch(files, { git: false });
  return { folder, bot: (...args) => mouser(folder, ["bot", ...args]) };
};

it("report orders categories, and keeps a bot's text as text", async () => {
  const text = "a|b\\|c <img src=x> ![i](u) `c` *d*\n\x1b[2J_e_ &amp; snake_case";
  const messages = [{ text, editCount: 3, buttons: [{ text: "b" }], links: [{ url: "u" }], media: { kind: "photo" } }];
  const failed = { ok: false, checks: [{ name: "replies", ok: false }] };
  const { bot } = start({
    "mira-runs.jsonl": jsonl(
      record({ probeId: undefined, sent: "🍵".repeat(41), messages: [{ text: "" }] }),
      record({ category: "menus", messages, assert: { ok: true } }),
      record({ category: "wallet", ...SILENT, assert: failed }),
    ),
  });
  const lines = (await bot("report")).stdout.split("\n").filter((line) => line && !/^\|( Probe|-)/.test(line));
  expect(lines).toEqual([
    "# Bot probe report",
    "**3** probes · **2** replied · **1** timed out · **1/2** assertions passed · first reply: mean **0.9s**, max **0.9s**",
    "## wallet",
    "| core-model | ❌ replies | hi | **TIMEOUT** | — | — | 5.9s |",
    "## menus",
    "| core-model | ✅ | hi | a\\|b\\\\\\|c \\<img src=x\\> !\\[i\\](u) \\`c\\` \\*d\\* \\_e\\_ \\&amp; snake_case | 1btn 1link media=photo 3edit | 0.9s | 5.9s |",
    "## (uncategorized)",
    `| — | — | ${"🍵".repeat(39)}… | (non-text) | — | 0.9s | 5.9s |`,
  ]);
});

it("never cuts piped output, and reads a log with a BOM and CRLF", async () => {
  const records = Array.from({ length: 5000 }, (_, index) => record({ sent: `é${index}`, category: `c${index % 3}` }));
  const { bot } = start({ "mira-runs.jsonl": `\ufeff${jsonl(...records).replaceAll("\n", "\r\n")}` });
  const [report, assert] = await Promise.all([bot("report"), bot("assert", "--json")]);
  expect(report.stdout.match(/\| é\d+ \|/g)).toHaveLength(5000);
  expect(JSON.parse(assert.stdout).results).toHaveLength(5000);
  expect(report.stderr + assert.stderr).toBe("");
});

it("assert and diff fail on a bad result, unless --no-fail", async () => {
  const { bot } = start({ "old.jsonl": jsonl(record()), "mira-runs.jsonl": jsonl(record(), record(SILENT)) });
  const results = await Promise.all([
    bot("assert"),
    bot("assert", "--no-fail"),
    bot("diff", "old.jsonl"),
    bot("diff", "old.jsonl", "--no-fail"),
  ]);
  expect(results.map(({ exit }) => exit)).toEqual([1, 0, 1, 0]);
  expect(results[0].stderr).toBe("PASS core-model\nFAIL core-model  replies: no reply, expected one\n1/2 passed\n");
});

it.each([
  ["stats --in missing.jsonl", "no such file"],
  ["report --in empty.jsonl", "it is empty"],
  ["assert --in empty.jsonl --no-fail", "it is empty"],
  ["diff mira-runs.jsonl empty.jsonl --no-fail", "it is empty"],
  ["assert -c cor", 'unknown category "cor"'],
  ["assert -c skills", "nothing to grade"],
  ["report --out ./mira-runs.jsonl", "is a run log"],
  ["catalog --catalog .", "cannot read the catalog"],
  ["loop --max 0", "1 or more"],
  ["loop --settle soon", "--settle"],
  ["stats --jsn", "--jsn"],
  ["lop", "lop"],
  ["send hi", "TG_API_ID is not set"],
])("%s exits 1 and names the cause", async (command, cause) => {
  const { bot, folder } = start({ "empty.jsonl": "", "mira-runs.jsonl": jsonl(record()) });
  expect(await bot(...command.split(" "))).toEqual({ exit: 1, stdout: "", stderr: expect.stringContaining(cause) });
  expect(folder.read("mira-runs.jsonl")).toBe(jsonl(record()));
});

it("catalog --json loads back, and schema describes it", async () => {
  const { bot, folder } = start();
  const { stdout } = await bot("catalog", "--json");
  folder.write({ "copy.json": stdout });
  expect((await bot("catalog", "--json", "--catalog", "copy.json")).stdout).toBe(stdout);
  await bot("schema", "--out", "schema.json");
  const { items } = JSON.parse(folder.read("schema.json"));
  expect(Object.keys(items.properties)).toEqual(expect.arrayContaining(Object.keys(JSON.parse(stdout)[0])));
});

it("the offline commands run without the Telegram library", async () => {
  const { folder } = start({ "mira-runs.jsonl": jsonl(record()), "package.json": '{"type":"module"}' });
  const dist = path.dirname(BIN);
  const chunks = ["chunks", "everything", "everything/chunks"]
    .flatMap((within) => fs.readdirSync(`${dist}/${within}`).map((name) => `${within}/${name}`))
    .filter((name) => name.endsWith(".cjs"))
    .map((name) => [name, fs.readFileSync(`${dist}/${name}`)]);
  const others = chunks.filter(([, code]) => !code.includes("Running teleproto"));
  expect(others.length).toBeLessThan(chunks.length);
  folder.write({ ...Object.fromEntries(others), "mouser.cjs": fs.readFileSync(BIN) });
  for (const command of ["report", "stats", "diff mira-runs.jsonl", "assert", "catalog", "schema", "loop --list"]) {
    expect(folder.sh(`"${process.execPath}" mouser.cjs bot ${command} 2>&1`)).not.toBe("");
  }
});

it("a reader that goes away is no error, and changes no verdict", async () => {
  const { folder } = start({ "mira-runs.jsonl": jsonl(...Array(3000).fill(record()), record(SILENT)) });
  for (const [line, exit] of [
    ["report", 0],
    ["stats --json", 0],
    ["schema", 0],
    ["assert --json", 1],
  ]) {
    const { child, ended } = startMouser(folder, ["bot", ...line.split(" ")]);
    child.stdout.destroy();
    expect(await ended).toMatchObject({ exit, stderr: "" });
  }
});

it.runIf(fs.existsSync("/dev/full"))("a report that a full disk cannot take is an error", async () => {
  const { bot } = start({ "mira-runs.jsonl": jsonl(record()) });
  expect(await bot("report", "--out", "/dev/full")).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining("space"),
  });
});
