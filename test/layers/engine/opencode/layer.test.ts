import * as fs from "node:fs";
import { expect, test } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { Engine } from "../../../../services/Engine.ts";
import { buildAgentPrompt } from "../../../../src/prompts/agent.ts";
import { apiError, fakeOpenCode, step } from "../../../support/fakeOpenCode.ts";
import { scratch } from "../../../support/scratch.ts";
import { converse, engineIn } from "./drive.ts";

const setUp = ({ runs = [{ lines: step({ text: "Done." }) }], files = {}, env = {}, ...options } = {}) => {
  const folder = scratch(files);
  const { bin, calls } = fakeOpenCode(folder, runs);
  return { folder, calls, engine: engineIn(folder.root, { bin, env: { ...folder.env, ...env }, ...options }) };
};
const configOf = (call) => JSON.parse(call.env.OPENCODE_CONFIG_CONTENT);
const isRunning = (pid) => {
  try {
    // In a container, a killed orphan may stay a zombie, which has no command line.
    return process.platform === "linux" ? fs.readFileSync(`/proc/${pid}/cmdline`).length > 0 : process.kill(pid, 0);
  } catch {
    return false;
  }
};

test("one process for each turn, with the prompt on standard input and the session carried over", async () => {
  const { folder, calls, engine } = setUp({ env: { OPENAI_API_KEY: "key", PWD: "/" }, yolo: true });
  const prompts = ["x".repeat(300_000), "--more"];
  await converse(engine, { prompts, task: "- first" });
  const start = ["run", "--format=json", "--agent", "build", "--model", "mock/m", "--dangerously-skip-permissions"];
  const where = { cwd: folder.root, env: { PWD: folder.root, OPENAI_API_KEY: "key" } };
  expect(calls()).toMatchObject([
    { ...where, stdin: prompts[0], args: [...start, "--title", "first"] },
    { ...where, stdin: prompts[1], args: [...start, "--session", "ses_1", "--title", "first"] },
  ]);
  expect(folder.sh("git status --porcelain; ls -A ~")).toBe("");
});

test("merges the user's OPENCODE_CONFIG_CONTENT, and names the config home", async () => {
  const env = { OPENCODE_CONFIG_CONTENT: '{"plugin": ["mine"], "provider": {"mock": {"options": {"a": 1}}},}' };
  const { calls, engine } = setUp({ env, configHome: "/elsewhere" });
  await converse(engine);
  expect(calls()[0].env.OPENCODE_CONFIG_DIR).toBe("/elsewhere");
  expect(configOf(calls()[0])).toMatchObject({
    plugin: ["mine", expect.stringMatching(/^file:/)],
    provider: { mock: { options: { a: 1, setCacheKey: true } } },
    agent: { build: { prompt: buildAgentPrompt("build") } },
  });
});

test.each([
  ["OPENCODE_CONFIG_CONTENT", "{"],
  ["OPENCODE_PURE", "1"],
])("refuses %s=%s", async (name, value) => {
  await expect(converse(setUp({ env: { [name]: value } }).engine)).rejects.toThrow(name);
});

test("a review runs elsewhere, with the providers that the repository had at the start", async () => {
  const files = { "opencode.jsonc": '{"instructions": ["a.md"], "provider": {"own": {"key": "{file:key}"}}} // ours' };
  const { folder, calls, engine } = setUp({ files });
  await converse(engine, { mode: "review", resume: "ses_0", before: () => folder.write({ "opencode.jsonc": "{}" }) });
  const [call] = calls();
  expect(call.cwd).not.toContain(folder.root);
  expect(call.args).not.toContain("--session");
  expect(configOf(call).provider.own).toEqual({ key: `{file:${folder.root}/key}` });
  expect(configOf(call)).not.toHaveProperty("instructions");
});

test("a key reaches no event and no error", async () => {
  const key = "dummy-key-of-some-length";
  const { engine } = setUp({ env: { OPENAI_API_KEY: key }, runs: [{ lines: [apiError(401, `bad ${key}`)], exit: 1 }] });
  const [turn] = await converse(engine);
  expect(turn.error).toMatchObject({ reason: "Auth", message: expect.stringContaining("[redacted]") });
  expect(JSON.stringify(turn.events)).not.toContain(key);
});

test("a missing executable is not retried", async () => {
  const [turn] = await converse(setUp({ bin: "/missing/opencode" }).engine);
  expect(turn.error).toMatchObject({ reason: "NotFound" });
});

test.each([
  ["ends", false, Stream.runDrain],
  ["is interrupted", true, Stream.runHead],
])("nothing that OpenCode started is left when the turn %s", async (_name, hang, consume) => {
  const { calls, engine } = setUp({ runs: [{ lines: step(), daemon: true, hang }] });
  await Effect.gen(function* () {
    const conversation = yield* (yield* Engine).open({ mode: "run", task: "t" });
    yield* consume(conversation.turn({ prompt: "p", model: "a/b" }));
    expect(calls()[0].pids.map(isRunning)).toEqual([false, false]);
  }).pipe(Effect.scoped, Effect.provide(engine), Effect.runPromise);
});
