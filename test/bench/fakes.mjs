// Times 200 loops at once in one process, on fake layers, through the built library.
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { runCompletionLoop } from "mouser-harness";
import { layerMemoryTrace, layerScriptedEngine, layerScriptedProbe } from "mouser-harness/testing";

const say = "MOUSE_AUDIT\n- [done] req_1";

const loop = () => {
  const files = new Map([["go.mod", ""]]);
  const turns = ["wrong", "right"].map((text) => ({ act: Effect.sync(() => files.set("a.go", text)), say }));
  const layers = Layer.mergeAll(
    layerScriptedEngine(turns),
    layerScriptedProbe({ files, check: (_, tree) => tree.get("a.go") === "right" }),
    layerMemoryTrace(),
  );
  return Effect.provide(runCompletionLoop({ instruction: "Fix it.", model: "scripted" }), layers);
};

const started = performance.now();
const results = await Effect.runPromise(Effect.all(Array.from({ length: 200 }, loop), { concurrency: "unbounded" }));
const satisfied = results.filter(({ outcome }) => outcome === "satisfied").length;
console.log(
  `| ${satisfied} two-round loops at once, on fake layers | ${Math.round(performance.now() - started)} ms | ${Math.round(process.resourceUsage().maxRSS / 1024)} MiB |`,
);
