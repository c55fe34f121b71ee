import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Logger from "effect/Logger";
import * as PersistedQueue from "effect/persistence/PersistedQueue";
import * as Stream from "effect/Stream";
import * as WorkflowEngine from "effect/workflow/WorkflowEngine";
import {
  awaitRuns,
  findJob,
  layerGitClones,
  layerMemoryJobStore,
  layerRunWorker,
  submitRuns,
} from "../../../layers/cluster.ts";
import { layerScriptedEngine } from "../../../layers/engine/scripted.ts";
import { Workspace } from "../../../services/Workspace.ts";
import { DONE, remoteRepository } from "../../support/remote.ts";

it("takes submitted runs to their results, with no database", async () => {
  const repo = remoteRepository();
  const engine = ({ job }) =>
    Layer.unwrap(
      Workspace.useSync(({ writeFile }) => layerScriptedEngine([{ act: writeFile("count.txt", job.task), say: DONE }])),
    );
  const layer = Layer.provideMerge(layerRunWorker({ name: "a", model: "scripted", engine }, 2), [
    WorkflowEngine.layerMemory,
    Layer.provide(PersistedQueue.layer, PersistedQueue.layerStoreMemory),
    layerMemoryJobStore,
    layerGitClones({ env: repo.env }),
  ]);
  await Effect.gen(function* () {
    const [right, wrong] = yield* submitRuns(["42", "41"].map((task) => ({ task, repo: repo.url })));
    expect(yield* Stream.runCollect(awaitRuns([right.id, wrong.id]))).toHaveLength(2);
    expect((yield* findJob(right.id.toUpperCase())).result).toMatchObject({ outcome: "satisfied" });
    expect((yield* findJob(wrong.id)).result).toMatchObject({ outcome: "stalled" });
    expect(repo.branches()).toEqual([right.branch, `${wrong.branch}-unfinished`].sort());
  }).pipe(Effect.provide(layer), Effect.provide(Logger.layer([])), Effect.runPromise);
});
