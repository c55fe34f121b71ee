import { expect, it } from "@effect/vitest";
import { conflictsBetween } from "../../../src/parallel/adopt.ts";

const change = ([path, id]) => ({ path, before: null, after: id ? { kind: "file", id } : null });

it.each([
  ["other files", ["a", "1"], ["b", "1"], false],
  ["one file, two contents", ["a", "1"], ["a", "2"], true],
  ["one file, one content", ["a", "1"], ["a", "1"], false],
  ["an edit of what is deleted", ["a"], ["a", "1"], true],
  ["a file where a folder is needed", ["a/b", "1"], ["a", "1"], true],
  ["a folder where a file is needed", ["a", "1"], ["a/b", "1"], true],
  ["neighbours in a folder", ["a/b", "1"], ["a/c", "1"], false],
])("%s", (_, ours, theirs, conflicts) => {
  expect(conflictsBetween([change(ours)], [change(theirs)])).toEqual(conflicts ? [theirs[0]] : []);
});
