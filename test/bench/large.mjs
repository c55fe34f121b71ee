// Times Mouser's commands on large inputs. Usage: npm run bench:large [-- --files 1000,50000 --times N]
import fs from "node:fs";
import { parseArgs } from "node:util";
import { instantModel } from "./instantModel.mjs";
import {
  BROKEN,
  environment,
  interleaved,
  MOUSER,
  measure,
  printHeader,
  printRow,
  REPAIR,
  repository,
  seconds,
  shell,
  writeFiles,
} from "./measure.mjs";

const { values } = parseArgs({
  options: { files: { type: "string", default: "1000,50000,200000" }, times: { type: "string", default: "5" } },
});
const model = await instantModel();
const env = environment("mouser", { OPENAI_BASE_URL: model.url, OPENAI_API_KEY: "dummy", MOUSE_MODEL: "openai/m" });
const mouser = (cwd, ...args) => measure([...MOUSER, ...args], { cwd, env });
const run = (cwd, ...calls) => {
  writeFiles(cwd, BROKEN);
  model.play([...calls, ["bash", { command: REPAIR }]]);
  return mouser(cwd, "run", "Make state.txt say fixed.");
};
const ask = (cwd, call) => {
  model.play([call]);
  return mouser(cwd, "ask", "Where is it?");
};
const print = (label, { ms, mib }, remark = "") => printRow(label, seconds(ms) + remark, `${Math.round(mib)} MiB`);

printHeader("Whole process", "Median", "Peak memory");
const empty = repository("empty");
await run(empty);

for (const count of values.files.split(",").map(Number)) {
  const root = repository(`files-${count}`, count);
  const {
    empty: floor,
    status,
    ...results
  } = await interleaved(
    {
      empty: () => run(empty),
      status: () => measure(["git", "--no-optional-locks", "status", "--porcelain"], { cwd: root, env }),
      run: () => run(root),
      verify: () => mouser(root, "verify"),
      undo: () => mouser(root, "undo"),
      grep: () => ask(root, ["grep", { pattern: "v999 =" }]),
      glob: () => ask(root, ["glob", { pattern: "**/f999.js" }]),
    },
    values.times,
  );
  const added = ` (adds ${((results.run.ms - floor.ms) / status.ms).toFixed(1)} times a \`git status\` of ${seconds(status.ms)})`;
  for (const [name, result] of Object.entries(results))
    print(`\`${name}\`, ${count} files`, result, name === "run" ? added : "");
  fs.rmSync(root, { recursive: true });
}

const time = async (label, work) => print(label, (await interleaved({ work }, values.times)).work);
const heavy = repository("heavy");
shell(heavy, "head -c 1000000000 /dev/zero > data.ignored; head -c 200000000 /dev/urandom > untracked.bin");
await time("`run`, with 1 GB ignored and 200 MB untracked", () => run(heavy));
await time("`run`, with a tool that prints 2 GB", () => run(empty, ["bash", { command: "yes | head -c 2000000000" }]));

const loud = repository("loud");
const flood = { verify: { checks: { state: "grep -q fixed state.txt && yes | head -c 2000000000" } } };
writeFiles(loud, { ".mouse/policy.json": JSON.stringify(flood) });
await time("`run`, with a check that prints 2 GB", () => run(loud));

const tasks = Array.from({ length: 32 }, (_, n) => `Task ${n}`);
await time("`parallel`, 32 questions at once", () => {
  model.play([]);
  return mouser(empty, "parallel", "-j", "32", ...tasks);
});

const shared = repository("shared", 1000);
await time("`parallel --isolate`, 32 tasks at once, 1,000 files", () => {
  model.playEach(["bash", { command: REPAIR }]);
  return mouser(shared, "parallel", "--isolate", "-j", "32", ...tasks);
});

const busy = repository("busy");
await ask(busy, ["glob", { pattern: "*" }]);
const folder = shell(busy, `echo "${env.HOME}"/.mouse/state/busy-*/sessions`).toString().trim();
const first = fs.readdirSync(folder).find((name) => name.endsWith(".jsonl"));
const [header, turn, prompt, call, result] = fs.readFileSync(`${folder}/${first}`, "utf8").split("\n");
const logOf = (id, steps) => {
  const pairs = Array.from({ length: steps }, (_, n) => `${call}\n${result}\n`.replaceAll("call_1", `old_${n}`));
  return `${header.replace(first.slice(0, 12), id)}\n${turn}\n${prompt}\n${pairs.join("")}`;
};
writeFiles(folder, Object.fromEntries(Array.from({ length: 5000 }, (_, n) => [`s${n}.jsonl`, logOf(`s${n}`, 20)])));
await time("`session list`, 5,000 sessions", () => mouser(busy, "session", "list"));
await time("`session resume`, 5,000 steps", () => {
  writeFiles(folder, { "long.jsonl": logOf("long", 5000) });
  model.play([]);
  return mouser(busy, "session", "resume", "long");
});
model.close();
