import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { CATALOG } from "../../../src/bot/builtIn.ts";
import { parseCatalog } from "../../../src/bot/catalog.ts";
import { listedProbe } from "../../../src/bot/probe.ts";
import { selectProbes } from "../../../src/bot/select.ts";

const parse = (entries) => parseCatalog("c.json", typeof entries === "string" ? entries : JSON.stringify(entries));
const problem = (effect) => Effect.runSync(Effect.flip(effect)).message;
const probe = (rest) => [{ id: "a", send: "hi", ...rest }];

it("fills in defaults, and ignores unknown keys", () => {
  expect(Effect.runSync(parse(probe({ owner: { team: "x" }, tags: ["y"], expected: "a greeting" })))).toEqual(
    probe({ category: "custom", hypothesis: "" }),
  );
});

it.each([
  ["[", "not valid JSON"],
  [[], "non-empty array"],
  [{ probes: [] }, "non-empty array"],
  [[null], "probe 1: expected an object"],
  [[{ id: "a" }], "needs send"],
  [[{ id: "a", steps: [{ press: "x" }] }], "needs send"],
  [probe({ send: " " }), "send: Expected some text"],
  [[...probe(), ...probe()], 'probe 2: duplicate id "a"'],
  [[...probe({ steps: [{ send: "x" }] }), ...probe({ id: "a#2" })], 'duplicate id "a#2"'],
  [probe({ expect: { textMatch: "x" } }), 'unknown key "expect.textMatch"; the keys are replies, textMatches'],
  [probe({ steps: [{ send: "x", expect: { reply: true } }] }), 'unknown key "steps.0.expect.reply"'],
  [probe({ steps: [{ send: "x", expects: {} }] }), 'unknown key "steps.0.expects"; the keys are send, press'],
  [probe({ steps: [{ send: "x", press: "y" }] }), "not both"],
  [probe({ expcet: { replies: true } }), 'did you mean "expect"'],
  [probe({ step: [{ press: "x" }] }), 'did you mean "steps"'],
  [probe({ minLinks: 1 }), 'belongs inside "expect"'],
  [probe({ expect: { minLinks: "1" } }), "expect.minLinks: Expected"],
  [probe({ expect: { media: "image" } }), '"photo"'],
])("refuses %j", (entries, cause) => {
  expect(problem(parse(entries))).toContain(cause);
});

it("has 27 built-in probes, whose listing loads back", () => {
  const listed = CATALOG.map(listedProbe);
  expect(listed).toHaveLength(27);
  expect(Effect.runSync(parse(listed))).toEqual(listed);
});

it("selects by category, pattern and ids, and refuses a name that is not there", () => {
  const ids = (selection) => Effect.runSync(selectProbes(CATALOG, selection)).map(({ id }) => id);
  expect(ids({ category: "core", grep: "MEM|gen", only: "core-mem-get, gen-image" })).toEqual(["core-mem-get"]);
  expect(Effect.runSync(selectProbes(probe({ id: "f(x)" }), { grep: "F(" }))).toHaveLength(1);
  expect(problem(selectProbes(CATALOG, { category: "cor" }))).toContain("core, skills, generation, wallet");
  expect(problem(selectProbes(CATALOG, { only: "core-ja,core-jp" }))).toContain('"core-jp"');
  expect(problem(selectProbes(CATALOG, { grep: "zzz" }))).toContain("no probe matches");
});
