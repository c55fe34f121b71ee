import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, it } from "@effect/vitest";
import { shellPath } from "../src/text/paths.ts";
import { scratch } from "./support/scratch.ts";

const PROJECT = fileURLToPath(new URL("..", import.meta.url));

const HOST = `
import { Effect, Layer } from "effect";
import { type LoopResult, runCompletionLoop } from "mouser-harness";
import { layerMemoryTrace, layerScriptedEngine, layerScriptedProbe } from "mouser-harness/testing";

const files = new Map<string, string>();
const engine = layerScriptedEngine([{ act: Effect.sync(() => files.set("a", "b")), say: "MOUSE_AUDIT\\n- [done] it" }]);
const layers = Layer.mergeAll(engine, layerScriptedProbe({ files }), layerMemoryTrace());
const result: LoopResult = await Effect.runPromise(Effect.provide(runCompletionLoop({ instruction: "x", model: "m" }), layers));
console.log(result.outcome);
`;

/** A host project. npm needs the user's own settings to reach a registry. */
const host = () => {
  const folder = scratch({ "package.json": '{"type":"module"}', "host.ts": HOST }, { git: false });
  return {
    ...folder,
    npm: (command) => execFileSync("bash", ["-ec", command], { cwd: folder.root, encoding: "utf8", stdio: "pipe" }),
  };
};

it("the packed package gives a command, and a typed library that shares the host's effect", () => {
  const folder = host();
  folder.npm(`npm install ./$(npm pack --ignore-scripts --silent ${shellPath(PROJECT)} | tail -n 1) @types/node@22`);
  expect(folder.sh("node_modules/.bin/mouser demo")).toContain("satisfied");
  folder.sh(
    `${shellPath(PROJECT)}/node_modules/.bin/tsc host.ts --strict --module nodenext --target es2023 --types node --skipLibCheck`,
  );
  expect(folder.sh("node host.js")).toBe("satisfied\n");
  expect(folder.sh("find node_modules -path '*node_modules/effect/package.json'")).toBe(
    "node_modules/effect/package.json\n",
  );
});

it("it installs from a git URL", () => {
  const folder = host();
  folder.npm(`npm install git+file://${shellPath(PROJECT)}`);
  expect(folder.sh("node_modules/.bin/mouser demo")).toContain("satisfied");
});

it("the single file runs with nothing beside it", () => {
  const folder = scratch({}, { git: false });
  expect(folder.sh(`cp ${shellPath(PROJECT)}/dist/mouser-standalone.mjs m.mjs; node m.mjs demo`)).toContain(
    "satisfied",
  );
});
