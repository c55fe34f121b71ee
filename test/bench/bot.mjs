// Measures the offline `mouser bot` commands on generated run logs.
// Usage: npm run build && node test/bench/bot.mjs [records…]
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import { fileURLToPath } from "node:url";

const BIN = fileURLToPath(new URL("../../dist/mouser.cjs", import.meta.url));
const SIZES = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1000, 100_000, 1_000_000];
const PROBES = 200;
const CATEGORIES = ["core", "skills", "generation", "wallet", "menus"];
const PROSE = "Green tea wants cooler water than black tea does, and a shorter time in the pot. ";

const record = (index) => {
  const probe = index % PROBES;
  const timedOut = index % 19 === 0;
  const message = {
    id: index,
    text: `${index % 3 === 0 ? "🍵 " : ""}Reply ${index}.\n${PROSE.repeat(2 + (index % 3))}`,
    editCount: index % 4,
    buttons:
      probe % 2 === 0
        ? [
            { text: "Green", callbackData: "Zw==" },
            { text: "Shop", url: "https://example.com/" },
          ]
        : [],
    links: probe % 5 === 0 ? [{ text: "source", url: `https://example.com/${probe}` }] : [],
  };
  return {
    peer: "tea_bot",
    sent: `How should I brew tea number ${probe}?`,
    messages: timedOut ? [] : [message],
    firstReplyMs: timedOut ? null : 300 + ((index * 7919) % 9000),
    totalMs: 14_000,
    timedOut,
    ts: new Date(1_767_000_000_000 + index * 20_000).toISOString(),
    probeId: `probe-${probe}`,
    category: CATEGORIES[probe % CATEGORIES.length],
    hypothesis: "Gives brewing advice",
    assert: { ok: !timedOut, checks: [{ name: "replies", ok: !timedOut, detail: "a reply, expected one" }] },
  };
};

const writeLog = (file, size) => {
  fs.writeFileSync(file, "");
  for (let start = 0; start < size; start += 5000) {
    const length = Math.min(5000, size - start);
    fs.appendFileSync(
      file,
      Array.from({ length }, (_, index) => `${JSON.stringify(record(start + index))}\n`).join(""),
    );
  }
};

const folder = fs.mkdtempSync(`${os.tmpdir()}/mouser-bench-`);
process.on("exit", () => fs.rmSync(folder, { recursive: true }));
const catalog = Array.from({ length: PROBES }, (_, probe) => ({
  id: `probe-${probe}`,
  send: "tea",
  expect: { replies: true, textMatches: "tea" },
}));
fs.writeFileSync(`${folder}/probes.json`, JSON.stringify(catalog));
fs.writeFileSync(
  `${folder}/usage.cjs`,
  'process.on("exit", () => require("node:fs").writeSync(3, JSON.stringify(process.resourceUsage())));',
);

/** The median CPU time and the highest peak memory of several runs. */
const measure = (args, runs) => {
  const usages = Array.from({ length: runs }, () => {
    const options = { cwd: folder, env: {}, stdio: ["ignore", "ignore", "ignore", "pipe"] };
    // A shell in between, because a forked child inherits the peak memory of this process.
    const { status, output } = spawnSync(
      "/bin/sh",
      ["-c", '"$@"; exit', "sh", process.execPath, "-r", "./usage.cjs", ...args],
      options,
    );
    if (status !== 0) throw new Error(`${args.join(" ")} exited with ${status}`);
    return JSON.parse(output[3]);
  });
  const cpu = usages.map((usage) => (usage.userCPUTime + usage.systemCPUTime) / 1e6).sort((a, b) => a - b)[runs >> 1];
  return `${cpu.toFixed(2)} s, ${Math.round(Math.max(...usages.map((usage) => usage.maxRSS)) / 1024)} MB`;
};

const COMMANDS = [
  "stats --json",
  "stats",
  "report",
  "assert --json --catalog probes.json --no-fail",
  "diff mira-runs.jsonl",
];

console.log(`Node ${process.version}, ${os.cpus()[0].model}. A bare node -e 0: ${measure(["-e", "0"], 5)}`);
for (const size of SIZES) {
  writeLog(`${folder}/mira-runs.jsonl`, size);
  console.log(`\n${size} records, ${(fs.statSync(`${folder}/mira-runs.jsonl`).size / 1e6).toFixed(1)} MB`);
  for (const command of COMMANDS) {
    console.log(`  ${command.padEnd(48)} ${measure([BIN, "bot", ...command.split(" ")], size > 100_000 ? 1 : 5)}`);
  }
}
