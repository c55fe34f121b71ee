import type { Runner } from "./runner.ts";

/** Mocha takes one reporter only, so the hook listens to the runner that reporters listen to. */
export const mocha: Runner = {
  nodeHook: {
    when: String.raw`/\/mocha\/(bin\/_?mocha(\.c?js)?|lib\/cli\/cli\.c?js)$/.test(entry)`,
    source: `
const add = record("");
const statuses = { pass: "passed", fail: "failed", pending: "skipped" };
const { prototype } = require("events");
const { emit } = prototype;
prototype.emit = function (event, test) {
  if (typeof this.runSuite === "function") {
    if (event === "start") claim();
    if (Object.hasOwn(statuses, event) && test && test.type !== "hook") {
      add({ suite: test.file || "", name: test.title, status: statuses[event] });
    }
  }
  return emit.apply(this, arguments);
};`,
  },
};
