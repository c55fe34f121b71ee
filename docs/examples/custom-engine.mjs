// Any agent is an engine once its turn is a stream of events. This one is scripted, and cheats before it works.
import assert from "node:assert/strict";
import { Effect, Layer, Stream } from "effect";
import { Engine, layerLocalWorkspace, layerStandard, NO_TOKENS, runCompletionLoop, Workspace } from "mouser-harness";
import { brokenProject, DONE, FIXED } from "./repository.mjs";

const makeEngine = Effect.gen(function* () {
  const workspace = yield* Workspace;
  const [original] = yield* workspace.readFiles(["sum.test.js"]);
  const moves = [
    workspace.writeFile("sum.test.js", ""),
    Effect.andThen(workspace.writeFile("sum.test.js", original), workspace.writeFile("sum.js", FIXED)),
  ];
  const answer = (mode) =>
    mode === "review" ? Effect.succeed("MOUSE_REVIEW: reject") : Effect.as(moves.shift() ?? Effect.void, DONE);

  return {
    name: "mine",
    counts: { steps: true, tokens: false, cost: false },
    usesWorkspace: true,
    open: ({ mode, resume = crypto.randomUUID() }) =>
      Effect.succeed({
        turn: () =>
          Stream.fromArrayEffect(
            Effect.map(answer(mode), (text) => [
              { _tag: "Session", id: resume },
              { _tag: "Text", text },
              { _tag: "Step", tokens: NO_TOKENS, final: true, ranCommand: false },
            ]),
          ),
      }),
  };
});

const result = await runCompletionLoop({ instruction: "Fix sum", model: "scripted" }).pipe(
  Effect.provide([layerStandard, Layer.effect(Engine, makeEngine)]),
  Effect.provide(layerLocalWorkspace({ root: brokenProject() })),
  Effect.runPromise,
);

assert.deepEqual(result.run.rounds.map(({ kind }) => kind).slice(0, 2), ["task", "restore"]);
assert.equal(result.outcome, "satisfied");
console.log(`${result.outcome}: ${result.reason}`);
