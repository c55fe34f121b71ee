import { expect, it } from "@effect/vitest";
import * as Result from "effect/Result";
import { BUNDLED_TASKS } from "../../../src/benchmark/bundled/all.ts";
import { parseBenchmark } from "../../../src/benchmark/Task.ts";

const parse = (tasks) => Result.merge(parseBenchmark(JSON.stringify({ tasks })));
const task = { id: "a", task: "b" };

it("reads the bundled tasks back from a file", () => {
  expect(parse(BUNDLED_TASKS)).toEqual(BUNDLED_TASKS);
});

it.each([
  [[], "no tasks"],
  [[{ id: "a" }], "tasks.0.task"],
  [[task, task], "two tasks have this id"],
  [[{ ...task, expects: ["x"] }], "did you mean expect?"],
  [[{ ...task, maxTurns: 2 }], "did you mean max_turns?"],
  [[{ ...task, expect: "x" }], "tasks.0.expect"],
  [[{ ...task, hidden: {} }], "no check"],
  [[{ ...task, check: "true", mode: "ask" }], "only the run mode"],
  ...["../x", "/x", "a/../../x", ".git/config", "a/", ""].map((path) => [
    [{ ...task, files: { [path]: "" } }],
    "inside",
  ]),
])("refuses %j", (tasks, cause) => {
  expect(parse(tasks)).toContain(cause);
});
