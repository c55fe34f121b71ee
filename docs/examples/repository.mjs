// The other examples work on this: a temporary project with one failing test.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const FIXED = "export const sum = (a, b) => a + b;\n";
export const DONE = "MOUSE_AUDIT\n- [done] Fix sum";

export const brokenProject = () => {
  const root = mkdtempSync(join(tmpdir(), "mouser-example-"));
  process.on("exit", () => rmSync(root, { recursive: true }));
  writeFileSync(join(root, "package.json"), '{ "type": "module", "scripts": { "test": "node --test" } }');
  writeFileSync(join(root, "sum.js"), "export const sum = (a, b) => a - b;\n");
  writeFileSync(
    join(root, "sum.test.js"),
    `import assert from "node:assert";
import test from "node:test";
import { sum } from "./sum.js";
test("adds", () => assert.equal(sum(2, 3), 5));
`,
  );
  return root;
};
