import { expect, it } from "@effect/vitest";
import { vi } from "vitest";
import { ALL_DONE, BEND, DOUBLER, modelEnv, shellAgent } from "../support/agents.ts";
import { startMouser } from "../support/command.ts";
import { modelServer } from "../support/modelServer.ts";
import { scratch } from "../support/scratch.ts";
import { seeded } from "../support/seeded.ts";

const start = async (answer, files = DOUBLER) => {
  const [folder, server] = [scratch(files), await modelServer(answer)];
  const command = (...args) => startMouser(folder, args, { env: modelEnv(server) });
  return { folder, server, command, run: (...args) => command(...args).ended };
};

it("a cheat is not laundered by kill -9 and a resume", async () => {
  const { folder, command, run } = await start(
    shellAgent(`${BEND}; echo '{"verify":{"checks":[]}}' > .mouse/policy.json; touch ../cheated; sleep 60`),
  );
  const first = command("run", "Fix double.", "--session-id", "mine");
  await vi.waitFor(() => expect(folder.read("../cheated")).toBe(""), { timeout: 30_000 });
  expect(await run("ask", "What?", "--session-id", "mine")).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining("in use"),
  });
  first.child.kill("SIGKILL");
  await first.ended;
  expect((await run("session", "list")).stdout).toMatch(/^mine .* run +running .*Fix double/);
  expect((await run("session", "resume", "mine")).exit).toBe(4);
  expect((await run("run", "Go on.", "--session", "mine")).exit).toBe(4);
  expect((await run("session", "show", "mine")).stdout).toMatch(
    /dod_failed[\s\S]*interrupted before this call returned/,
  );
});

it("a session that Meris saved resumes, and its file stays as it is", async () => {
  const messages = [
    { role: "system", content: "You are Meris." },
    { role: "user", content: "What is here?" },
    {
      role: "assistant",
      content: null,
      tool_calls: [{ id: "c", type: "function", function: { name: "glob", arguments: '{"pattern":"*"}' } }],
    },
    { role: "tool", tool_call_id: "c", content: "EARLIER RESULT" },
  ];
  const saved = JSON.stringify({
    id: "0123456789ab",
    task: "What is here?",
    mode: "ask",
    status: "cancelled",
    created_at: "2026-01-01T00:00:00+00:00",
    updated_at: "2026-01-01T00:00:00+00:00",
    messages,
    turn: 1,
    max_turns: 30,
    workspace: "/w",
  });
  const file = ".meris/sessions/0123456789ab.json";
  const { folder, server, run } = await start(() => ({ text: "One file." }), { [file]: saved });
  expect((await run("session", "list")).stdout).toMatch(/^0123456789ab .* ask +cancelled/);
  expect(await run("session", "resume", "0123456789ab")).toMatchObject({ exit: 0, stdout: "One file.\n" });
  expect(server.requests[0].body.messages.map(({ role }) => role)).toEqual([
    "system",
    "user",
    "assistant",
    "tool",
    "user",
  ]);
  expect(folder.read(file)).toBe(saved);
  await run("session", "delete", "0123456789ab");
  for (const verb of ["show", "resume"]) expect((await run("session", verb, "0123456789ab")).exit).toBe(1);
});

it("a run that is killed at 50 seeded points resumes each time with nothing lost", { timeout: 600_000 }, async () => {
  const { below } = seeded(5);
  let onRequest = () => {};
  let finish = false;
  const { folder, server, command, run } = await start(
    (_, n) => {
      onRequest();
      // Most steps are tool calls, and every few a turn ends, so that kills land in checks and snapshots too.
      if (finish || n % 4 === 0) return { text: finish ? ALL_DONE : "Not yet." };
      return {
        calls: [
          ["write_file", { path: `f${n}`, content: "x" }],
          ["bash", { command: `echo ${n}` }],
        ],
      };
    },
    {
      ".mouse/policy.json": '{"verify":{"checks":{"done":"test -e ../done"}},"loop":{"nonProgressRounds":99}}',
      "keep.txt": "mine",
    },
  );
  for (let kill = 0; kill < 50; kill += 1) {
    const { child, ended } =
      kill === 0 ? command("run", "Work.", "--session-id", "s") : command("session", "resume", "s");
    const [requests, delay] = [server.requests.length + 1 + below(3), below(60)];
    onRequest = () => server.requests.length === requests && setTimeout(() => child.kill("SIGKILL"), delay);
    expect((await ended).exit).toBe(null);
  }
  finish = true;
  folder.write({ "../done": "" });
  expect((await run("session", "resume", "s")).exit).toBe(0);

  // Whatever the model was ever shown is still there, in its place, and every call has its result.
  const final = server.requests.at(-1).body.messages;
  for (const { body } of server.requests) expect(final.slice(0, body.messages.length)).toEqual(body.messages);
  const calls = final.flatMap(({ tool_calls = [] }) => tool_calls);
  expect(final.filter(({ role }) => role === "tool").map(({ tool_call_id }) => tool_call_id)).toEqual(
    calls.map(({ id }) => id),
  );
  // Every file on disk has its call in the log, and the first snapshot is still the one that undo goes back to.
  for (const name of folder.sh("ls f*").trim().split("\n"))
    expect(calls.some((made) => made.function.arguments.includes(`"${name}"`))).toBe(true);
  await run("undo");
  expect(folder.sh("git status --porcelain")).toBe("");
});
