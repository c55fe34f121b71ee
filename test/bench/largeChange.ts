// How the verdict's own time grows with the size of a change. Every test is moved, renamed and rewritten, or deleted.
// Usage: node test/bench/largeChange.ts. Needs Node 24.
import * as Effect from "effect/Effect";
import { Probe } from "../../services/Probe.ts";
import { judge } from "../../src/verdict/judge.ts";

const range = (length) => Array.from({ length }, (_, index) => index);
const TESTS_PER_FILE = 8;

const side = (files, folder, assertion) => {
  const numbers = (file) => range(TESTS_PER_FILE).map((test) => file * TESTS_PER_FILE + test);
  const source = (n) => `test("${folder} ${n}", () => {\n  ${assertion}(f(1, ${n}), ${n + 1});\n});\n`;
  const path = (file) => `test/${folder}/${file}.test.js`;
  const tests = range(files).flatMap((file) =>
    numbers(file).map((n) => ({ suite: path(file), name: `${folder} ${n}`, status: "passed" })),
  );
  const texts = range(files).map((file) => [path(file), numbers(file).map(source).join("")]);
  return { texts, result: { name: "test", pass: true, tests } };
};

for (const [label, share] of [
  ["rewritten", 1],
  ["half deleted", 0.5],
]) {
  for (const files of [625, 1250, 2500]) {
    const [was, is] = [side(files, "old", "assert.equal"), side(files * share, "new", "assert.strictEqual")];
    const changes = [
      ...was.texts.map(([path]) => ({ path, before: { kind: "file", id: path }, after: null })),
      ...is.texts.map(([path]) => ({ path, before: null, after: { kind: "file", id: path } })),
    ];
    const probe = {
      prefix: "",
      changes: () => Effect.succeed(changes),
      texts: () => Effect.succeed(new Map([...was.texts, ...is.texts])),
      scratchCopy: () => Effect.succeed("copy"),
      runCheck: () => Effect.succeed(was.result),
    };
    const standard = {
      policy: { verify: {} },
      checks: [{ name: "test", cwd: "" }],
      baseline: [was.result],
      harness: { files: [], tests: [], data: [], entries: [] },
      allowFailing: [],
      allowTestEdits: [],
    };
    const started = process.cpuUsage();
    const { findings } = await Effect.runPromise(Effect.provideService(judge(standard, "", [is.result]), Probe, probe));
    const seconds = (process.cpuUsage(started).user / 1e6).toFixed(1);
    console.log(
      `${label}: ${changes.length} files, ${was.result.tests.length} tests, ${findings.length} findings, ${seconds} s of CPU`,
    );
  }
}
