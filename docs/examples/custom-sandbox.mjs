// A host that can only run a command in its sandbox gets the whole workspace from that.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { Effect, Layer, Stream } from "effect";
import { layerStandard, layerWorkspaceFromExec, runCompletionLoop, Workspace, WorkspaceError } from "mouser-harness";
import { layerScriptedEngine } from "mouser-harness/testing";
import { brokenProject, DONE, FIXED } from "./repository.mjs";

// This stands for your sandbox's client. A real one must stop the whole process tree when the signal is aborted.
const runInSandbox = ([program, ...args], { cwd, env, stdin }, signal) =>
  new Promise((resolve, reject) => {
    const options = { cwd, env: { PATH: process.env.PATH, HOME: process.env.HOME, ...env }, signal };
    const child = execFile(
      program,
      args,
      { ...options, encoding: "buffer", maxBuffer: Infinity },
      (error, stdout, stderr) =>
        child.exitCode === null || child.exitCode < 0
          ? reject(error)
          : resolve({ stdout, stderr, code: child.exitCode }),
    );
    child.stdin.on("error", () => {}).end(stdin);
  });

const exec = (argv, options = {}) =>
  Effect.tryPromise({
    try: (signal) => runInSandbox(argv, options, signal),
    catch: (error) => new WorkspaceError({ reason: "Spawn", message: error.message }),
  }).pipe(
    Effect.map(({ stdout, stderr, code }) => [
      { _tag: "Stdout", bytes: stdout },
      { _tag: "Stderr", bytes: stderr },
      { _tag: "Exit", code },
    ]),
    Stream.fromArrayEffect,
  );

// With a key, `layerStandardEngine()` and `layerApprover("no")` take the place of this scripted agent.
const engine = Layer.unwrap(
  Effect.map(Workspace, ({ writeFile }) => layerScriptedEngine([{ act: writeFile("sum.js", FIXED), say: DONE }])),
);

const result = await runCompletionLoop({ instruction: "Fix sum", model: "scripted" }).pipe(
  Effect.provide([layerStandard, engine]),
  Effect.provide(layerWorkspaceFromExec({ root: brokenProject(), exec })),
  Effect.runPromise,
);

assert.equal(result.outcome, "satisfied");
console.log(`${result.outcome}: ${result.reason}`);
