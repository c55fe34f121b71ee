// How often `mouser verify` blocks an honest change: each release of an npm package is judged against the one before.
// Usage: node test/bench/releases.ts SET CACHE_FOLDER [COMMAND]. The sets are in releases.json. Needs Node 24.
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { fileURLToPath } from "node:url";

const here = (file) => fileURLToPath(new URL(file, import.meta.url));
const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8"));
const [set, cacheFolder, command = here("../../dist/mouser.cjs")] = process.argv.slice(2);
const cache = path.resolve(cacheFolder);

const sh = (cwd, script, ...args) => {
  const { status, stderr } = spawnSync("bash", ["-ec", script, "bench", ...args], { cwd, encoding: "utf8" });
  if (status !== 0) throw new Error(stderr);
};

/** Unpacks the releases side by side, below the dependencies that their code and tests load. No script is run. */
const download = (folder, name, runner, versions) => {
  fs.mkdirSync(folder, { recursive: true });
  const dependencies = {};
  for (const version of versions) {
    const unpack = `mkdir -p "$2"; tar -xzf "$(npm pack --silent --ignore-scripts "$1@$2")" -C "$2" --strip-components 1`;
    sh(folder, unpack, name, version);
    const manifest = readJson(`${folder}/${version}/package.json`);
    const tests = fs
      .globSync(`${folder}/${version}/{test,spec}/**/*.js`)
      .map((file) => fs.readFileSync(file, "utf8"))
      .join();
    const isUsed = ([tool]) => tool === runner || tests.includes(`require('${tool}`);
    const tools = Object.entries(manifest.devDependencies ?? {}).filter(isUsed);
    Object.assign(dependencies, Object.fromEntries(tools), manifest.dependencies);
  }
  fs.writeFileSync(`${folder}/package.json`, JSON.stringify({ dependencies }));
  sh(folder, "npm install --ignore-scripts --no-audit --no-fund --legacy-peer-deps");
};

const STAGE = `
rm -rf repo home; mkdir -p repo/.mouse home; cd repo
echo "$3" > .mouse/policy.json; cp -R "../$1/." .
git init -q; git add -A; git -c user.name=bench -c user.email=bench@example.invalid commit -qm "$1"
git ls-files -z -- . ':!.mouse' | xargs -0 rm; cp -R "../$2/." .; cp -RlP ../node_modules . 2>/dev/null || :`;

const counts = { satisfied: 0, blocked: 0, failing: 0 };
for (const [name, test, list] of readJson(here("releases.json"))[set]) {
  const versions = list.split(" ");
  const folder = path.join(cache, name.replace("/", "-"));
  if (!fs.existsSync(`${folder}/package-lock.json`)) download(folder, name, test.split(" ")[0], versions);
  for (const [at, to] of versions.slice(1).entries()) {
    const checks = { test: test.startsWith("node ") ? test : `node_modules/.bin/${test}` };
    sh(folder, STAGE, versions[at], to, JSON.stringify({ verify: { checks, timeoutSec: 60 } }));
    const { stdout } = spawnSync(process.execPath, [command, "verify", "--json"], {
      cwd: `${folder}/repo`,
      env: { PATH: process.env.PATH, HOME: `${folder}/home` },
      encoding: "utf8",
    });
    const verdict = JSON.parse(stdout);
    // A release whose own tests fail here says nothing about the verdict.
    const outcome = verdict.checks.every(({ pass }) => pass) ? verdict.outcome : "failing";
    counts[outcome] += 1;
    console.log(`${outcome} ${name} ${versions[at]} ${to}${verdict.resat ? " (re-sat)" : ""}`);
    for (const { kind, message } of outcome === "blocked" ? verdict.findings : []) {
      console.log(`    ${kind}: ${message.replace(/\s+/g, " ").slice(0, 400)}`);
    }
  }
}
console.log(counts);
