// A deterministic test of the loop, with no disk, process, network or model.
import assert from "node:assert/strict";
import test from "node:test";
import { Effect } from "effect";
import { runCompletionLoop } from "mouser-harness";
import { layerMemoryTrace, layerScriptedEngine, layerScriptedProbe } from "mouser-harness/testing";

test("an agent that says done too early is sent back", async () => {
  const files = new Map([
    [".mouse/policy.json", '{ "verify": { "checks": { "unit": "make test" } } }'],
    ["sum.js", "a - b"],
  ]);
  const writes = (text) => ({
    act: Effect.sync(() => files.set("sum.js", text)),
    say: "MOUSE_AUDIT\n- [done] Fix sum",
  });
  const records = [];

  const result = await runCompletionLoop({ instruction: "Fix sum", model: "scripted" }).pipe(
    Effect.provide([
      layerScriptedEngine([writes("a * b"), writes("a + b")]),
      layerScriptedProbe({ files, check: (_check, tree) => tree.get("sum.js") === "a + b" }),
      layerMemoryTrace(records),
    ]),
    Effect.runPromise,
  );

  assert.equal(result.outcome, "satisfied");
  const rounds = records.filter(({ type }) => type === "mouse.round");
  assert.deepEqual(
    rounds.map(({ checksFailed }) => checksFailed),
    [["unit"], []],
  );
});
