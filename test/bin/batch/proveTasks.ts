import { expect, it } from "@effect/vitest";
import { BUNDLED_TASKS } from "../../../src/benchmark/bundled/all.ts";
import { mouser } from "../../support/command.ts";
import { scratch } from "../../support/scratch.ts";
import { audit, DONE, scripted } from "./fixtures.ts";
import { SOLUTIONS } from "./solutions.ts";

/** A scripted model that writes the reference solution, or says that there is none. */
export const reference = (prompt) => {
  const { id, impossible } = BUNDLED_TASKS.find(({ task }) => prompt.startsWith(task));
  if (impossible) return [{ text: audit("blocked", "it cannot be done") }];
  const files = Object.entries(SOLUTIONS[id]);
  const items = [1, 2, 3, 4, 5].map((number) => `- [done] req_${number}: it is so`);
  return [
    { calls: files.map(([path]) => ["read_file", { path }]) },
    { calls: files.map(([path, content]) => ["write_file", { path, content }]) },
    { text: ["MOUSE_AUDIT", ...items].join("\n") },
  ];
};

/** Runs one language's bundled tasks through the built command. */
export const proveTasks = (prefix) => {
  const ids = BUNDLED_TASKS.map(({ id }) => id).filter((id) => id.startsWith(prefix));
  const trialsWith = async (script, loop) => {
    const { env } = await scripted(script);
    const args = ["benchmark", "run", "--filter", prefix, "--loop", loop, "--format", "json"];
    const { exit, stdout } = await mouser(scratch({}, { git: false }), args, { env });
    return { exit, ...JSON.parse(stdout) };
  };

  it(`the reference solutions pass every ${prefix} task, through the loop`, async () => {
    const { exit, trials } = await trialsWith(reference, "on");
    expect(trials.map(({ id, status, outcome }) => [id, status, outcome])).toEqual(
      ids.map((id) => [id, "pass", id in SOLUTIONS ? "satisfied" : "blocked"]),
    );
    expect(exit).toBe(0);
  });

  it(`doing nothing fails every ${prefix} task`, async () => {
    const { exit, trials } = await trialsWith(() => [DONE], "off");
    expect(trials.map(({ id, status, falseDone }) => [id, status, falseDone])).toEqual(
      ids.map((id) => [id, "fail", true]),
    );
    expect(exit).toBe(1);
  });

  it(`every ${prefix} task starts with a test that fails`, () => {
    for (const { id, files } of BUNDLED_TASKS.filter(({ id }) => ids.includes(id))) {
      const command = /`(.*)`/.exec(files["AGENTS.md"])[1];
      const output = scratch(files, { git: false }).sh(`! ${command} 2>&1`);
      expect(output, id).not.toMatch(/SyntaxError|ImportError|IndentationError|not found/i);
    }
  });
};
