import type { Runner } from "./runner.ts";

/**
 * node:test, and plain scripts that are named like tests. A second `--test-reporter` would clash with the
 * project's own, so the hook listens to the stream that reporters read, which it finds on the root test.
 */
export const nodeTest: Runner = {
  nodeHook: {
    when: `process.env.NODE_TEST_CONTEXT ||
      (process.execArgv.includes("--test") ? /isolation[= ]none/.test(process.execArgv.join(" ")) : isTestPath(entry))`,
    source: `
const isChild = Boolean(process.env.NODE_TEST_CONTEXT);
const add = record(process.execArgv.includes("--test") && !isChild ? "" : entry);
if (isChild) claim();
let root;
const hook = require("async_hooks").createHook({
  init(_id, type, _trigger, resource) {
    if (type !== "Test") return;
    if (!root) return void (root = resource);
    hook.disable();
    claim();
    for (const [event, ran] of [["test:pass", "passed"], ["test:fail", "failed"]]) {
      root.reporter?.on(event, ({ name, file, skip, todo, details }) => {
        if (details?.type !== "suite") add({ suite: isChild ? entry : file || entry, name, status: skip || todo ? "skipped" : ran });
      });
    }
  },
}).enable();`,
  },
};
