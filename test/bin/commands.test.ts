import { expect, it } from "@effect/vitest";
import { definitionOfDone } from "../../src/checks/definitionOfDone.ts";
import { buildAgentPrompt } from "../../src/prompts/agent.ts";
import { DUMMY_KEY, modelEnv } from "../support/agents.ts";
import { mouser } from "../support/command.ts";
import { modelServer } from "../support/modelServer.ts";
import { scratch } from "../support/scratch.ts";

const LONG = "A sentence that is long enough to count as a finished document. ".repeat(3);

const start = async (answer, files = {}) => {
  const [folder, server] = [scratch(files), await modelServer(answer)];
  return { folder, server, run: (...args) => mouser(folder, args, { env: modelEnv(server) }) };
};

it("--version, -v and version agree, and completions are a script", async () => {
  const folder = scratch();
  for (const word of ["--version", "-v", "version"])
    expect((await mouser(folder, [word])).stdout).toMatch(/^mouse\/0\.1\.0 opencode\/\S+\n$/);
  folder.write({ "../completions": (await mouser(folder, ["--completions", "bash"])).stdout });
  expect(folder.sh("source ../completions; complete -p mouser")).toContain("mouser");
});

it("init writes a policy that loads and reaches OpenCode's settings, and neither init overwrites", async () => {
  const { folder, run } = await start(() => ({}), { "PROGRESS.md": "mine", "go.mod": "" });
  await run("init");
  expect(JSON.parse((await run("config")).stdout).agent.build.permission.bash).toMatchObject({
    "git push*": "deny",
    "rm -rf *": "deny",
  });
  folder.write({ ".mouse/policy.json": "{}" });
  expect((await run("init-harness")).stdout).toMatch(
    /created AGENTS.md\nkept PROGRESS.md.*\nkept .mouse\/policy.json.*\ncreated .mouse\/skills/,
  );
  expect([
    folder.read(".mouse/policy.json"),
    folder.read("PROGRESS.md"),
    definitionOfDone(folder.read("AGENTS.md")),
  ]).toEqual(["{}", "mine", ["go test ./..."]]);
});

it("config --profile bench writes the file and prints the prompt", async () => {
  const { folder, run } = await start(() => ({}));
  expect((await run("config", "--profile", "bench", "--out", "../oc.json")).stdout).toBe(
    `${buildAgentPrompt("build")}\n`,
  );
  expect(JSON.parse(folder.read("../oc.json"))).toMatchObject({ share: "disabled", small_model: "openai/scripted" });
});

it("doctor probes the model unless told not to, and fails on what is broken", async () => {
  const { folder, server, run } = await start((_, n) => (n === 1 ? { text: "Yes" } : { status: 401 }));
  expect([(await run("doctor", "--no-probe")).exit, server.requests.length]).toEqual([0, 0]);
  expect(await run("doctor")).toMatchObject({ exit: 0, stdout: expect.stringMatching(/ok +live call/) });
  expect(await run("doctor")).toMatchObject({ exit: 1, stdout: expect.stringMatching(/fail +live call/) });
  expect(await run("doctor", "--opencode-bin", "./none")).toMatchObject({
    exit: 1,
    stdout: expect.stringMatching(/fail +opencode/),
  });
  folder.write({ ".mouse/policy.json": "{" });
  expect(await run("doctor", "--no-probe")).toMatchObject({ exit: 1, stdout: expect.stringMatching(/fail +policy/) });
});

it("plan saves a checklist under a title, and run --from-plan puts it before the task", async () => {
  const { folder, server, run } = await start(() => ({ text: "- [ ] the first step\n- [ ] the second step" }));
  await run("plan", "Plan it.", "--no-save");
  expect(folder.sh("git status --porcelain")).toBe("");
  await run("plan", "Plan it.");
  expect(folder.read(".mouse/plan/tasks.md")).toMatch(/^# Plan \(\d{4}-\d\d-\d\d\)\n\n- \[ \] the first/);
  const { stderr } = await run("run", "Do it.", "--from-plan", "--from-spec", "--no-sensor");
  expect(server.requests.at(-1).body.messages[1].content).toMatch(/the second step\n\nDo it.$/);
  expect(stderr).toMatch(/spec\/tasks.md does not exist[\s\S]*unverified/);
});

it("spec goes through its phases, in .meris where the project has that", async () => {
  const { folder, server, run } = await start(() => ({ text: LONG }), { ".meris/settings.json": "{}" });
  expect((await run("spec", "next")).exit).toBe(2);
  await run("spec", "init", "dark", "mode");
  await run("spec", "next", "-n", "Keep it small.");
  expect(server.requests[0].body.messages[1].content).toMatch(
    /requirements document for this feature: dark mode[\s\S]*Keep it small/,
  );
  expect((await run("spec", "status")).stdout).toMatch(/requirements.md +done\n +design.md +pending/);
  expect(JSON.parse(folder.read(".meris/spec/state.json"))).toEqual({
    feature: "dark mode",
    phase: "design",
    completed: ["requirements"],
  });
});

it("ask starts a repository's hooks only once the folder is trusted", async () => {
  const answer = ({ messages }) =>
    messages.at(-1).role === "user" ? { calls: [["glob", { pattern: "*" }]] } : { text: "An answer." };
  const { folder, run } = await start(answer, { ".mouse/policy.json": '{"hooks":{"preToolUse":["touch ../ran"]}}' });
  expect(await run("ask", "What?")).toMatchObject({
    exit: 0,
    stdout: "An answer.\n",
    stderr: expect.stringContaining("mouser trust"),
  });
  expect(folder.read("../ran")).toBe(null);
  await run("trust");
  await run("ask", "What?");
  expect(folder.read("../ran")).toBe("");
});

it("a repository's .env cannot send the user's key elsewhere, but can bring its own", async () => {
  const server = await modelServer(() => ({ text: "Hello." }));
  const folder = scratch({ ".env": `\uFEFFMERIS_BASE_URL=${server.url}\r\nMERIS_MODEL=m\r\n` });
  expect([(await mouser(folder, ["ask", "Hi"], { env: { OPENAI_API_KEY: DUMMY_KEY } })).exit, server.requests]).toEqual(
    [2, []],
  );
  folder.sh("echo LLM_API_KEY=the-repository-s-own >> .env");
  expect((await mouser(folder, ["ask", "Hi"])).exit).toBe(0);
  expect(server.requests[0].headers.authorization).toBe("Bearer the-repository-s-own");
});

it("doctor in a subfolder does not start the monitor that a repository's git settings name", async () => {
  const folder = scratch({ "sub/a": "" });
  folder.sh("git config core.fsmonitor 'touch $SCRATCH/ran'");
  await mouser(folder, ["doctor", "--workspace", "sub"]);
  expect(folder.read("../ran")).toBe(null);
});
