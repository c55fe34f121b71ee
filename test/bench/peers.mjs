// Runs the same scripted tasks through Mouser, pi, Codex and OpenCode, interleaved, against an instant model.
// Usage: npm run bench [-- --times N --steps 3,50 --only mouser,pi --peers DIR]. pi needs Node 22 or later.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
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
  writeFiles,
} from "./measure.mjs";

const option = (fallback) => ({ type: "string", default: fallback });
const { values } = parseArgs({
  options: {
    times: option("5"),
    steps: option("3,50,500"),
    only: option("mouser,pi,codex,opencode"),
    peers: option(path.join(os.homedir(), ".cache/mouser-bench")),
  },
});

const TASK = "Make state.txt say fixed.";
const model = await instantModel();
const root = repository("repo");
const peer = (name) => path.join(values.peers, "node_modules/.bin", name);
const PLUGIN = { "@opencode-ai/plugin": "*" };

const AGENTS = {
  mouser: {
    bin: MOUSER,
    args: ["run", TASK, "--model", "openai/m"],
    env: { OPENAI_BASE_URL: model.url, OPENAI_API_KEY: "dummy" },
    read: ["read_file", { path: "notes.txt" }],
    shell: (command) => ["bash", { command }],
  },
  pi: {
    package: "@earendil-works/pi-coding-agent",
    bin: [peer("pi")],
    args: ["--mode", "json", "--model", "mock/m", "-p", TASK],
    env: { PI_OFFLINE: "1" },
    home: {
      ".pi/agent/models.json": JSON.stringify({
        providers: {
          mock: {
            baseUrl: model.url,
            api: "openai-completions",
            apiKey: "dummy",
            models: [{ id: "m", contextWindow: 1_000_000 }],
          },
        },
      }),
    },
    read: ["read", { path: "notes.txt" }],
    shell: (command) => ["bash", { command }],
  },
  codex: {
    package: "@openai/codex",
    bin: [peer("codex")],
    args: ["exec", "--json", "-s", "danger-full-access", TASK],
    env: { MOCK_KEY: "dummy" },
    home: {
      ".codex/config.toml": [
        'model = "m"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false',
        "[analytics]\nenabled = false\n[feedback]\nenabled = false",
        "[features]\nplugins = false\napps = false\napi_key_model_discovery = false",
        `[model_providers.mock]\nname = "mock"\nbase_url = "${model.url}"\nenv_key = "MOCK_KEY"\nwire_api = "responses"\n`,
      ].join("\n"),
    },
    read: ["exec_command", { cmd: "cat notes.txt", login: false }],
    shell: (cmd) => ["exec_command", { cmd, login: false }],
  },
  opencode: {
    package: "opencode-ai",
    bin: [peer("opencode")],
    args: ["run", "--format", "json", "--model", "mock/m", "--title", "t", "--auto", TASK],
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        provider: {
          mock: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: model.url, apiKey: "dummy" },
            models: { m: { limit: { context: 1_000_000, output: 8192 } } },
          },
        },
      }),
    },
    // Without these it installs its plugin package in the background.
    home: {
      ".config/opencode/node_modules/.keep": "",
      ".config/opencode/package.json": JSON.stringify({ dependencies: PLUGIN }),
      ".config/opencode/package-lock.json": JSON.stringify({ packages: { "": { dependencies: PLUGIN } } }),
    },
    read: ["read", { filePath: path.join(root, "notes.txt") }],
    shell: (command) => ["bash", { command, description: "step" }],
  },
};

const agents = values.only
  .split(",")
  .map((name) => ({ name, ...AGENTS[name], env: environment(name, AGENTS[name].env) }));
const missing = agents.filter((agent) => agent.package && !fs.existsSync(agent.bin[0])).map((agent) => agent.package);
if (missing.length > 0)
  execFileSync("npm", ["install", "--prefix", values.peers, ...missing], { stdio: ["ignore", 2, 2] });
for (const agent of agents) writeFiles(agent.env.HOME, agent.home ?? {});

/** A task alternates a read and a trivial command, then repairs the file and replies. */
const task = (agent, steps) => async () => {
  writeFiles(root, BROKEN);
  model.play([
    ...Array.from({ length: steps - 2 }, (_, n) => (n % 2 ? agent.shell(`echo ${n}`) : agent.read)),
    agent.shell(REPAIR),
  ]);
  const sample = await measure([...agent.bin, ...agent.args], { cwd: root, env: agent.env });
  if (model.requests() !== steps || fs.readFileSync(path.join(root, "state.txt"), "utf8") !== "fixed\n") {
    throw new Error(`${agent.name} did not do the work: it made ${model.requests()} of ${steps} requests`);
  }
  return sample;
};

const each = (run) => Object.fromEntries(agents.map((agent) => [agent.name, run(agent)]));
const print = (label, results, field, format) => {
  const own = results.mouser[field];
  printRow(
    label,
    ...agents.map(
      ({ name }) =>
        format(results[name][field]) + (name === "mouser" ? "" : ` (${(own / results[name][field]).toFixed(2)})`),
    ),
  );
};

const versionOf = ({ name, bin, env }) =>
  `${name} ${/\d[\d.]+/.exec(execFileSync(bin[0], [...bin.slice(1), "--version"], { cwd: root, env }))}`;
printHeader("Median (Mouser's share)", ...agents.map(versionOf));
await interleaved(
  each((agent) => task(agent, 3)),
  1,
);

const bare = () => measure([process.execPath, "-e", "0"], { cwd: root, env: agents[0].env });
const versions = await interleaved(
  {
    ...each(
      ({ bin, env }) =>
        () =>
          measure([...bin, "--version"], { cwd: root, env }),
    ),
    bare,
  },
  3 * values.times,
);
print(`\`--version\` (\`node -e 0\`: ${seconds(versions.bare.ms)})`, versions, "ms", seconds);

for (const steps of values.steps.split(",").map(Number)) {
  const results = await interleaved(
    each((agent) => task(agent, steps)),
    steps > 100 ? Math.ceil(values.times / 2) : steps > 10 ? values.times : 3 * values.times,
  );
  print(`${steps} steps`, results, "ms", seconds);
  print(`${steps} steps, peak memory`, results, "mib", (mib) => `${Math.round(mib)} MiB`);
}
model.close();
