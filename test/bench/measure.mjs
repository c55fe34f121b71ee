// What the benchmarks share: scratch repositories, timed processes and tables.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { rgPath } from "@vscode/ripgrep";

export const MOUSER = [process.execPath, fileURLToPath(new URL("../../dist/mouser.cjs", import.meta.url))];

export const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "mouser-bench-")));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

export const writeFiles = (root, files) => {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), content);
  }
};

/** A clean environment around a scratch home. */
export const environment = (name, more = {}) => {
  const HOME = path.join(scratch, `home-${name}`);
  fs.mkdirSync(HOME, { recursive: true });
  const PATH = [path.dirname(process.execPath), path.dirname(rgPath), "/usr/local/bin", "/usr/bin", "/bin"].join(":");
  return { HOME, PATH, LANG: "C.UTF-8", ...more };
};

export const shell = (cwd, command) =>
  execFileSync("bash", ["-ec", command], { cwd, env: environment("git"), stdio: "pipe" });

export const BROKEN = { "state.txt": "broken\n" };
export const REPAIR = "echo fixed > state.txt";

/** A packed repository whose one check is red until `REPAIR` runs. */
export const repository = (name, fileCount = 0) => {
  const root = path.join(scratch, name);
  writeFiles(root, {
    ...BROKEN,
    ".gitignore": "*.ignored\n",
    "notes.txt": "A line of notes.\n".repeat(10),
    ".mouse/policy.json": '{"verify":{"checks":{"state":"grep -q fixed state.txt"}}}',
    ...Object.fromEntries(
      Array.from({ length: fileCount }, (_, n) => [
        `lib/p${n % 25}/m${Math.floor(n / 2500)}/f${n}.js`,
        `export const v${n} = ${n};\n`.repeat(10),
      ]),
    ),
  });
  // Git reads a file again and again if it is as new as the index.
  shell(
    root,
    "sleep 1; git init -q; git add -A; git -c user.name=b -c user.email=b@example.invalid -c gc.auto=0 commit -qm start; git gc -q",
  );
  return root;
};

/** The wall time of a whole process, and the peak memory of the largest process in it. It needs GNU time. */
export const measure = async (argv, { cwd, env, input = "" }) => {
  const report = path.join(scratch, "peak");
  const started = performance.now();
  const child = spawn("/usr/bin/time", ["-f", "%M", "-o", report, ...argv], {
    cwd,
    env,
    stdio: ["pipe", "ignore", "pipe"],
  });
  child.stdin.on("error", () => {}).end(input);
  const stderr = child.stderr.toArray();
  const [code] = await once(child, "exit");
  const ms = performance.now() - started;
  if (code !== 0) throw new Error(`${argv.join(" ")} exited with ${code}: ${Buffer.concat(await stderr)}`);
  return { ms, mib: Number(fs.readFileSync(report, "utf8")) / 1024 };
};

const median = (values) => {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};

/** Runs each contestant in turn, `times` times over, and gives the medians by name. */
export const interleaved = async (contestants, times) => {
  const samples = Object.keys(contestants).map(() => []);
  for (let time = 0; time < times; time += 1) {
    for (const [index, run] of Object.values(contestants).entries()) samples[index].push(await run());
  }
  return Object.fromEntries(
    Object.keys(contestants).map((name, index) => [
      name,
      { ms: median(samples[index].map(({ ms }) => ms)), mib: median(samples[index].map(({ mib }) => mib)) },
    ]),
  );
};

export const printRow = (...cells) => console.log(`| ${cells.join(" | ")} |`);

export const printHeader = (...columns) => {
  console.log(
    `${os.availableParallelism()} cores of ${os.cpus()[0].model}, Node ${process.versions.node}, load ${os.loadavg()[0].toFixed(1)}\n`,
  );
  printRow(...columns);
  printRow(...columns.map(() => "---"));
};

export const seconds = (ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(2)} s`);
