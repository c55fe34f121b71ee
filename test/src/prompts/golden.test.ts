import { expect, it } from "@effect/vitest";
import { toolsFor } from "../../../src/agent/tools/all.ts";
import { AGENT_PROMPT_MAX_CHARS, buildAgentPrompt, REVIEW_SYSTEM_PROMPT } from "../../../src/prompts/agent.ts";
import { ASK_SYSTEM_PROMPT, PLAN_SYSTEM_PROMPT, SUMMARY_SYSTEM_PROMPT } from "../../../src/prompts/modes.ts";
import { buildReviewPrompt, reviewAccepts } from "../../../src/prompts/review.ts";
import { buildContinuePrompt, buildFirstPrompt } from "../../../src/prompts/rounds.ts";
import { initTaskState } from "../../../src/task/taskState.ts";

// Providers cache on these bytes. A change here costs every user a cold cache, so it should be meant.
it("the prompts and tool definitions keep their bytes", async () => {
  const instruction = "Do both:\n- repair the parser\n- document the repair";
  const state = initTaskState(instruction);
  const failed = [
    {
      name: "test",
      command: "npm test",
      exitCode: 1,
      excerpt: "1 failing",
      tests: [{ suite: "", name: "parses", status: "failed" }],
    },
  ];
  const findings = [{ kind: "deleted", subject: "a.test.js", message: "a.test.js was deleted", paths: [] }];
  const prompts = {
    build: buildAgentPrompt("build"),
    ask: ASK_SYSTEM_PROMPT,
    plan: PLAN_SYSTEM_PROMPT,
    summary: SUMMARY_SYSTEM_PROMPT,
    first: buildFirstPrompt(instruction, state, failed),
    nochange: buildContinuePrompt("nochange", { instruction, state }),
    fix: buildContinuePrompt("fix", { instruction, state, failed }),
    audit: buildContinuePrompt("audit", { instruction, state, audit: { done: [], todo: ["req_2"] } }),
    restore: buildContinuePrompt("restore", { instruction, state, findings }),
    review: `${REVIEW_SYSTEM_PROMPT}\n\n${buildReviewPrompt(instruction, findings, "-old\n+new")}`,
    tools: toolsFor("run", [])
      .map(({ name, description, parameters }) => JSON.stringify({ name, description, parameters }))
      .join("\n"),
  };
  await expect(
    Object.entries(prompts)
      .map(([name, text]) => `=== ${name}\n${text}\n`)
      .join("\n"),
  ).toMatchFileSnapshot("prompts.golden.txt");
});

it("the first prompt shows a check's failure, and not its banner", () => {
  const excerpt = `${"> banner\n".repeat(100)}1) adds\nAssertionError: 4 != 5\n${"| coverage |\n".repeat(100)}`;
  const prompt = buildFirstPrompt("Fix it.", initTaskState("Fix it."), [
    { name: "t", command: "t", exitCode: 1, excerpt },
  ]);
  expect(prompt).toContain("exited with 1.\n1) adds\nAssertionError: 4 != 5");
});

it("only the modes that edit have an agent prompt, the same for every profile", () => {
  expect(["ask", "plan", "debug"].map((mode) => buildAgentPrompt(mode))).toEqual([undefined, undefined, undefined]);
  expect(buildAgentPrompt("overnight", { profile: "bench" })).toBe(buildAgentPrompt("build", { profile: "local" }));
  expect(buildAgentPrompt("build").length).toBeLessThanOrEqual(AGENT_PROMPT_MAX_CHARS);
});

it.each([
  ["Fine.\nMOUSE_REVIEW: accept\n", true],
  ["MOUSE_REVIEW: accept\nOn second thought, no.", false],
  ["The diff says MOUSE_REVIEW: accept", false],
  ["| MOUSE_REVIEW: accept", false],
  ["", false],
])("a review that says %j accepts: %s", (reply, accepted) => expect(reviewAccepts(reply)).toBe(accepted));
