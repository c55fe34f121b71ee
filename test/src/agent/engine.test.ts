import { describe, expect, it } from "@effect/vitest";
import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as TestClock from "effect/testing/TestClock";
import { layerMemoryWorkspace } from "../../../layers/workspace/memory.ts";
import { ModelError } from "../../../services/Model.ts";
import { keptCount } from "../../../src/agent/compaction.ts";
import { CHARS_PER_TOKEN, charsOf } from "../../../src/agent/history.ts";
import { ASK_SYSTEM_PROMPT, SUMMARY_SYSTEM_PROMPT } from "../../../src/prompts/modes.ts";
import { seeded } from "../../support/seeded.ts";
import { call, driveAgent } from "./drive.ts";

const memory = (files = {}, exec = undefined) => layerMemoryWorkspace({ files: new Map(Object.entries(files)), exec });
const failure = (reason, more = {}) => new ModelError({ reason, message: reason, ...more });
const READ = [call("read_file", { path: "big" })];
const BIG = { big: `${"word ".repeat(300)}\n`.repeat(4) };
const isSummary = ({ system }) => system === SUMMARY_SYSTEM_PROMPT;

describe("failures of the model", () => {
  it.effect("are tried again when transient, no sooner than the server says", () =>
    Effect.gen(function* () {
      let asked = 0;
      const fiber = yield* Effect.forkChild(
        driveAgent(memory(), () => (++asked === 1 ? failure("Transient", { retryAfterMs: 7000 }) : { text: "ok" })),
      );
      yield* TestClock.adjust(6999);
      expect(asked).toBe(1);
      yield* TestClock.adjust(1);
      expect((yield* Fiber.join(fiber)).requests).toHaveLength(2);
    }),
  );

  it.effect.each([
    ["Auth", "Auth", 1],
    ["Quota", "Auth", 1],
    ["Transient", "Transient", 6],
  ])("%s ends as %s after %i requests", ([given, reason, count]) =>
    Effect.gen(function* () {
      let asked = 0;
      const fiber = yield* Effect.forkChild(Effect.flip(driveAgent(memory(), () => ++asked && failure(given))));
      yield* TestClock.adjust("1 minute");
      expect([(yield* Fiber.join(fiber)).reason, asked]).toEqual([reason, count]);
    }),
  );
});

describe("context", () => {
  const isPaired = (messages) =>
    messages.every(
      (message, at) =>
        message.role !== "tool" ||
        messages
          .slice(0, at)
          .findLast(({ role }) => role !== "tool")
          .calls?.some(({ id }) => id === message.callId),
    );

  it.effect("only grows until it nears the window, and then keeps the task, the request and a summary", () =>
    Effect.gen(function* () {
      const script = (request, n) => (isSummary(request) ? { text: "THE NOTES" } : n < 14 ? READ : { text: "ok" });
      const { requests } = yield* driveAgent(memory(BIG), script, { contextWindow: 16_000 });
      const at = requests.findIndex(isSummary);
      expect(requests.filter(isSummary)).toHaveLength(1);
      for (let n = 1; n < at; n += 1) expect(requests[n].messages.slice(0, -2)).toEqual(requests[n - 1].messages);
      expect(requests[at + 1].messages[0].text).toMatch(/THE NOTES[\s\S]*THE TASK, with req_1/);
      expect(requests.every(({ messages }) => isPaired(messages))).toBe(true);
    }),
  );

  it.effect("is compacted once on an overflow, and never in a loop", () =>
    Effect.gen(function* () {
      const asked = [];
      const script = (request, n) =>
        asked.push(isSummary(request)) && isSummary(request)
          ? { text: "notes" }
          : n < 3
            ? READ
            : failure("ContextOverflow");
      yield* Effect.flip(driveAgent(memory(BIG), script));
      expect(asked).toEqual([false, false, false, true, false]);
    }),
  );

  it.effect("keeps to the policy's own limits", () =>
    Effect.gen(function* () {
      const script = (request, n) => (isSummary(request) || n > 20 ? { text: "ok" } : READ);
      const { requests, results } = yield* driveAgent(memory(BIG), script, {
        policy: { context: { maxMessages: 8, maxToolTokens: 50 } },
      });
      expect(Math.max(...requests.map(({ messages }) => messages.length))).toBeLessThanOrEqual(8);
      expect(results[0].length).toBeLessThan(300);
    }),
  );

  it("never parts a result from its call, or passes a limit", () => {
    const { below } = seeded(4);
    for (let trial = 0; trial < 300; trial += 1) {
      const steps = Array.from({ length: below(12) }, (_, step) => {
        const calls = Array.from({ length: below(4) }, (_, n) => ({ id: `${step}-${n}`, name: "t", arguments: "{}" }));
        const answers = calls.map(({ id }) => ({ role: "tool", callId: id, ok: true, text: "x".repeat(below(900)) }));
        return [
          { role: "assistant", text: "", calls },
          ...(calls.length > 0 ? answers : [{ role: "user", text: "more" }]),
        ];
      });
      const messages = [{ role: "user", text: "task" }, ...steps.flat()];
      const limits = { tokens: below(1500), messages: below(20) };
      const kept = Arr.takeRight(messages, keptCount(messages, limits));
      expect(isPaired([messages[0], ...kept])).toBe(true);
      expect(kept.length).toBeLessThanOrEqual(limits.messages);
      expect(kept.reduce((sum, message) => sum + charsOf(message), 0)).toBeLessThanOrEqual(
        limits.tokens * CHARS_PER_TOKEN,
      );
    }
  });
});

describe("approval", () => {
  const ran = (commands) => (argv) => ({ code: commands.push(argv.at(-1)) && 0 });
  const bash = (command) => call("bash", { command });

  it.effect("shows the diff or the command, and takes yes, no and always", () =>
    Effect.gen(function* () {
      const [commands, previews, answers] = [[], [], ["no", "always", "yes"]];
      const approver = ({ preview }) => answers[previews.push(preview) - 1];
      const calls = [
        call("read_file", { path: "a" }),
        call("edit_file", { path: "a", old_string: "1", new_string: "2" }),
        bash("ls a"),
        bash("ls b"),
        bash("rm a"),
      ];
      const { results } = yield* driveAgent(memory({ a: "1\n" }, ran(commands)), [calls], { approve: true, approver });
      expect(previews).toEqual([expect.stringContaining("-1\n+2"), "$ ls a", "$ rm a"]);
      expect([results[1], commands]).toEqual([expect.stringContaining("not given"), ["ls a", "ls b", "rm a"]]);
    }),
  );

  it.effect.each([
    ["no", ["ls"]],
    ["yes", ["ls", "npm publish"]],
  ])("with an approver that says %s, a deny still holds", ([approver, expected]) =>
    Effect.gen(function* () {
      const commands = [];
      const policy = {
        permissions: { bash: { "git push*": "deny", "npm publish*": "ask" }, write: { "docs/*": "deny" } },
      };
      const calls = [
        bash("ls"),
        bash("npm publish"),
        bash("git push"),
        call("write_file", { path: "./docs/x/a.md", content: "" }),
      ];
      const { results } = yield* driveAgent(memory({}, ran(commands)), [calls], { policy, approver });
      expect([commands, results[3]]).toEqual([expected, expect.stringContaining("Denied")]);
    }),
  );
});

it.effect("calls that only read run at once, and their results keep their order", () =>
  Effect.gen(function* () {
    const exec = (argv) =>
      Effect.as(Effect.sleep(argv.includes("status") ? 1000 : 900), {
        stdout: argv.includes("status") ? "slow" : "quick",
      });
    const fiber = yield* Effect.forkChild(driveAgent(memory({}, exec), [[call("git_status"), call("git_diff")]]));
    yield* TestClock.adjust(1000);
    expect((yield* Fiber.join(fiber)).results).toEqual(["slow", "quick"]);
  }),
);

it.effect("a subagent starts afresh, cannot write, and its steps count", () =>
  Effect.gen(function* () {
    const script = (request, n) =>
      n === 1
        ? [call("subagent_run", { task: "Look.", max_turns: 2 })]
        : request.system === ASK_SYSTEM_PROMPT
          ? { text: "so far", calls: [call("write_file", { path: "x", content: "" })] }
          : { text: "ok" };
    const { requests, results, events } = yield* driveAgent(memory(), script);
    expect(requests[1].messages).toEqual([{ role: "user", text: "Look." }]);
    expect(requests[2].messages.at(-1).text).toContain("There is no tool write_file");
    expect([results[0].split("\n")[0], events.filter(({ _tag }) => _tag === "Usage").length]).toEqual(["so far", 2]);
  }),
);

it.effect("the prompt carries the harness files, and the user's own progress notes", () =>
  Effect.gen(function* () {
    const note = (n) => `## Session note (2027-01-0${n} 10:00 UTC)\n- **Task**: task ${n}\n- **Status**: stalled\n`;
    const files = {
      "AGENTS.md": "\uFEFFRULES\r\n",
      "CLAUDE.md": "RULES\n",
      "PROGRESS.md": ["MINE", ...[1, 2, 3, 4].map(note), "ALSO MINE"].join("\n"),
      ".meris/spec/design.md": "DESIGN",
      ".meris/skills/old.md": "---\ntitle: Old one\ndescription: when: always\n---\nOLD BODY",
      ".agents/skills/new/SKILL.md": "---\r\nname: shiny\r\ndescription: New one\r\n---\r\nNEW BODY",
    };
    const { requests, results } = yield* driveAgent(
      memory(files),
      [[call("load_skill", { name: "Shiny" }), call("fetch_url", { url: "https://example.com/" })]],
      { pages: { "https://example.com/": "PAGE" } },
    );
    const { system } = requests[0];
    for (const part of ["MINE", "ALSO MINE", "task 2", "task 4", "DESIGN", "- old: when: always", "- shiny: New one"])
      expect(system).toContain(part);
    expect([system.match(/RULES/g).length, system.includes("task 1"), system.includes("BODY")]).toEqual([
      1,
      false,
      false,
    ]);
    expect(results).toEqual([expect.stringContaining("NEW BODY"), "status=200\nPAGE"]);
  }),
);

it.effect("a resumed conversation answers the call that a kill left open", () =>
  Effect.gen(function* () {
    const calls = ["a", "b"].map((id) => ({ id, name: "bash", arguments: "{}" }));
    const messages = [
      { role: "user", text: "t" },
      { role: "assistant", text: "", calls },
      { role: "tool", callId: "a", ok: true, text: "kept" },
    ];
    const session = {
      header: { type: "session", version: 1, id: "s", task: "t", mode: "run", createdAt: 0 },
      entries: messages.map((message) => ({ type: "message", message })),
      updatedAt: 0,
    };
    const { results } = yield* driveAgent(memory(), [], { sessions: new Map([["s", session]]), resume: "s" });
    expect(results).toEqual(["kept", expect.stringContaining("interrupted")]);
    expect((yield* Effect.flip(driveAgent(memory(), [], { resume: "s" }))).reason).toBe("UnknownSession");
  }),
);
