import { describe, expect, it } from "@effect/vitest";
import { parseTrace } from "../../src/trace.ts";
import { ALL_DONE, DOUBLER, REPAIR } from "../support/agents.ts";
import { mouser } from "../support/command.ts";
import { modelServer } from "../support/modelServer.ts";
import { MOCK_MODEL, openCodeBins, realOpenCodeEnv } from "../support/realOpenCode.ts";
import { scratch } from "../support/scratch.ts";

describe.each(openCodeBins())("mouser run on the real %s", (bin) => {
  it("fixes a failing test over two turns, and a denied command does not run", async () => {
    const policy = { verify: { checks: { test: "node --test" } }, permissions: { bash: { "touch denied*": "deny" } } };
    const folder = scratch({ ...DOUBLER, ".mouse/policy.json": JSON.stringify(policy) });
    const turns = [["touch denied.txt", "echo a note > notes.md"], [REPAIR]];
    const server = await modelServer(({ messages }) => {
      const commands = messages.at(-1).role === "user" && turns.shift();
      return commands
        ? { calls: commands.map((command) => ["bash", { command, description: "work" }]) }
        : { text: ALL_DONE };
    });
    const args = [
      "run",
      "Fix double.",
      "--model",
      MOCK_MODEL,
      "--opencode-bin",
      bin,
      "--yolo",
      "--log",
      "../trace.jsonl",
    ];
    const { exit, stdout, stderr } = await mouser(folder, args, { env: realOpenCodeEnv(folder, server.url) });

    expect(exit, stderr).toBe(0);
    expect(folder.sh("git status --porcelain")).toBe(" M double.mjs\n?? notes.md\n");
    const rounds = parseTrace(folder.read("../trace.jsonl")).filter(({ type }) => type === "mouse.round");
    expect(rounds.map(({ kind, checksFailed }) => [kind, checksFailed])).toEqual([
      ["task", ["test"]],
      ["fix", []],
    ]);
    expect(
      new Set(
        stdout
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line).sessionID),
      ).size,
    ).toBe(1);
  });
});
