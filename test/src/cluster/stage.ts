import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Layer from "effect/Layer";
import { layerGitClones } from "../../../layers/cluster/gitClones.ts";
import { layerMemoryJobStore } from "../../../layers/cluster/memoryStore.ts";
import { layerScriptedEngine } from "../../../layers/engine/scripted.ts";
import { Clones } from "../../../services/Clones.ts";
import { JobStore } from "../../../services/JobStore.ts";
import { Workspace } from "../../../services/Workspace.ts";
import { attemptRun } from "../../../src/cluster/attempt.ts";
import { runCommand } from "../../../src/workspace/commands.ts";
import { DONE, PROJECT, remoteRepository } from "../../support/remote.ts";

export const KEY = "sk-scripted-0123456789abcdef";
export const SOLVE = "echo 42 > count.txt";
export const STALL = Symbol("stall");

/** One job in a store. A worker's turns are shell commands, effects or `STALL`, and the last one repeats. */
export const stage = async (files = PROJECT, overrides = {}) => {
  const repo = remoteRepository(files);
  const layer = Layer.merge(
    layerMemoryJobStore,
    layerGitClones({ ownPaths: ["engine.lock"], env: { ...repo.env, OPENAI_API_KEY: KEY } }),
  );
  const services = await Effect.runPromise(Effect.scoped(Layer.build(layer)));
  const run = (effect) => Effect.runPromise(Effect.provide(effect, services));
  const [store, clones] = [Context.get(services, JobStore), Context.get(services, Clones)];
  const job = { version: 1, id: "a1", task: "Count", repo: repo.url, branch: "result", model: "small", ...overrides };
  await run(store.add([job], Effect.void));
  const prompts = [];

  const start = (turns, { open = clones.open, lost = 0, ...settings } = {}) => {
    let reached;
    const stalled = new Promise((resolve) => {
      reached = resolve;
    });
    const stall = Effect.andThen(Effect.sync(reached), Effect.never);
    const script = (workspace) => (asked) => {
      if (asked.mode === "review") return { say: "MOUSE_REVIEW: reject" };
      prompts.push(asked);
      const turn = turns[asked.turn - 1] ?? turns.at(-1);
      return { say: DONE, act: typeof turn === "string" ? runCommand(workspace, turn) : turn === STALL ? stall : turn };
    };
    const engine = () => Layer.unwrap(Workspace.useSync((workspace) => layerScriptedEngine(script(workspace))));
    const attempt = attemptRun("a1", { name: "worker", engine, ...settings }, lost).pipe(
      Effect.provideService(Clones, { ...clones, open: (...given) => open(...given, stall) }),
    );
    const fiber = Effect.runFork(Effect.provide(attempt, services));
    const result = () => run(Fiber.join(fiber));
    return { stalled: () => Promise.race([stalled, result()]), result, stop: () => run(Fiber.interrupt(fiber)) };
  };
  const dieAfter = async (turns, settings = {}) => {
    const worker = start([...turns, STALL], settings);
    await worker.stalled();
    await worker.stop();
  };
  const finish = (turns, settings = {}) => start(turns, settings).result();
  const changed = (branch = "result") =>
    repo.git(`diff --name-status --no-renames main '${branch}'`).replaceAll("\t", " ").split("\n");
  return { repo, run, clones, prompts, start, dieAfter, finish, changed, trace: () => run(store.trace("a1")) };
};
