import { describe, expect, it } from "@effect/vitest";
import { classifyInferenceFailure } from "../../../src/failures.ts";
import { buildFirstPrompt } from "../../../src/prompts/rounds.ts";
import { auditIsComplete, parseAuditBlock } from "../../../src/task/audit.ts";
import { applyAudit, auditFromSandboxProbe, initTaskState } from "../../../src/task/taskState.ts";
import { seeded } from "../../support/seeded.ts";

describe("parseAuditBlock", () => {
  it.each([
    ["MOUSE_AUDIT\n- [done] a\n* [X] b\n  - [ ] c\nEND_MOUSE_AUDIT\n- [todo] after", { done: ["a", "b"], todo: ["c"] }],
    ["MOUSE_AUDIT\n- [todo] old\nEND_MOUSE_AUDIT\nMOUSE_AUDIT\n- [DONE] new", { done: ["new"], todo: [] }],
    ["```\r\n**MOUSE_AUDIT**\r\n1. [done] a\r\n- [half] b\r\n- [a link](x)\r\n```", { done: ["a"], todo: ["b"] }],
    [
      "MOUSE_AUDIT\n- [Blocked] why\nEND_MOUSE_AUDIT\nThat was my MOUSE_AUDIT.",
      { done: [], todo: [], blocked: ["why"] },
    ],
    ["Here is a MOUSE_AUDIT\n- [done] a", null],
    ["MOUSE_AUDIT\nall good\nEND_MOUSE_AUDIT", null],
  ])("%j", (text, audit) => expect(parseAuditBlock(text)).toEqual(audit));

  it("finds every item whatever stands around the block, and calls only a plain done done", () => {
    const { text, pick, below } = seeded(1);
    for (let trial = 0; trial < 300; trial += 1) {
      const noise = () => text(["x", " ", "\n", "- [done] ", "see MOUSE_AUDIT.", "END_MOUSE_AUDIT", "["], 12);
      const markers = Array.from({ length: 1 + below(5) }, () =>
        pick(["done", "DONE", "x", "todo", "", "not done", "done?"]),
      );
      const eol = pick(["\n", "\r\n"]);
      const audit = parseAuditBlock(
        [noise(), "MOUSE_AUDIT", ...markers.map((marker) => `- [${marker}] item`), "END_MOUSE_AUDIT", noise()].join(
          eol,
        ),
      );
      const done = markers.filter((marker) => /^(?:done|x)$/i.test(marker)).length;
      expect([audit.done.length, audit.todo.length]).toEqual([done, markers.length - done]);
    }
  });

  it("does not take the request for an audit, echoed back, as one that is complete", () => {
    const state = initTaskState("Fix it.");
    expect(auditIsComplete(parseAuditBlock(buildFirstPrompt("Fix it.", state, [])), state.requirements)).toBe(false);
  });
});

describe("task state", () => {
  const texts = (task) => initTaskState(task).requirements.map(({ text }) => text);

  it.each([
    ["Fix the parser - it is broken.", ["Fix the parser - it is broken."]],
    ["Do:\r\n1. add a parser\r\n   - with details\r\n2) add a printer", ["add a parser", "add a printer"]],
    ["Please 1. add a parser 2. add a printer", ["add a parser", "add a printer"]],
    [
      "- [x] what is done\n- [ ] add a parser\n- [ ] add a printer\n```\n- a line of code\n```",
      ["add a parser", "add a printer"],
    ],
  ])("splits %j", (task, expected) => expect(texts(task)).toEqual(expected));

  it("drops no requirement of a long list", () => {
    const found = texts(Array.from({ length: 12 }, (_, n) => `- requirement ${n}`).join("\n"));
    expect([found.length, found.at(-1).endsWith("requirement 11")]).toEqual([8, true]);
  });

  it("completes a requirement only on clean evidence, and distrusts it after a regression", () => {
    const after = (state, facts) =>
      applyAudit(state, auditFromSandboxProbe({ state, contractTargets: ["req_1"], workspaceChanged: true, ...facts }));
    const start = initTaskState("Fix it.");
    const statuses = [
      after(start, {}),
      after(start, { workspaceChanged: false }),
      after(start, { tampering: ["t"] }),
      after(after(start, {}), { checks: [{ name: "t", pass: false }] }),
    ];
    expect(statuses.map(({ requirements }) => requirements[0].status)).toEqual([
      "completed",
      "pending",
      "blocked",
      "untrusted",
    ]);
  });
});

it.each([
  ["HTTP 429", "transient"],
  ["The service is Overloaded", "transient"],
  ["read ECONNRESET", "transient"],
  ["The model `x` does not exist", "model_route"],
  ["Unknown model", "model_route"],
  ["Incorrect API key", "other"],
])("%j is classed as %s", (message, expected) => expect(classifyInferenceFailure(message)).toBe(expected));
