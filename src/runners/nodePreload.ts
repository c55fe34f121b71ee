import { shellPath } from "../text/paths.ts";
import type { NodeHook, Runner } from "./runner.ts";

// Hooks see `entry`, `isTestPath`, `addArguments`, `reportFile`, `record` and `claim`.
const PRELUDE = String.raw`
const fs = require("fs");
const path = require("path");
const reports = process.env.MOUSER_REPORTS;
let entry = process.argv[1] || "";
try { entry = fs.realpathSync(entry); } catch {}
const reportFile = (extension) => path.join(reports, process.pid + "-" + Date.now() + "." + extension);
const isTestPath = (file) =>
  !file.includes("/node_modules/") &&
  !/fixture|testdata/i.test(path.relative(process.cwd(), file)) &&
  /(^|[/._-])(tests?|specs?|checks?|verify)([/._-]|$)/i.test(path.relative(process.cwd(), file));
const addArguments = (...added) => {
  const end = process.argv.indexOf("--");
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...added);
};
// What the tests themselves start is not on the roll, and sees the environment that the user has.
const claim = () => {
  delete process.env.MOUSER_REPORTS;
  const options = (process.env.NODE_OPTIONS || "").replace('--require "' + __filename + '"', "").trim();
  if (options) process.env.NODE_OPTIONS = options;
  else delete process.env.NODE_OPTIONS;
};
// Collects results until the process ends, and notes whether the code under test ended it.
const record = (suite) => {
  const results = [];
  const file = reportFile("results");
  const { exit } = process;
  let cut = false;
  process.exit = function (...code) {
    const frame = (new Error().stack || "").split("\n")[2] || "";
    const caller = decodeURI((/(\/[^()]*?)(\?[^:]*)?:\d+:\d+\)?$/.exec(frame) || [])[1] || "").replace(/^\/+/, "/");
    cut = cut || (fs.existsSync(caller) && caller !== entry && !caller.includes("/node_modules/") && !isTestPath(caller));
    return exit.apply(this, code);
  };
  const { writeFileSync } = fs;
  const save = (code) => {
    const crashed = code && !results.some(({ status }) => status === "failed");
    const whole = { suite, name: "", status: cut || crashed ? "unloaded" : "loaded" };
    try { writeFileSync(file, JSON.stringify([...results, whole])); } catch {}
  };
  process.on("exit", save);
  return (result) => results.push(result);
};`;

/** Loads the first hook that applies into each Node process of a check. */
export const nodePreload = (hooks: ReadonlyArray<NodeHook>): Runner => ({
  before: `printf %s ${shellPath(`
if (process.env.MOUSER_REPORTS && require("worker_threads").isMainThread) {${PRELUDE}
${hooks.map(({ when, source }) => `if (${when}) {${source}\n}`).join(" else ")}
}`)} > "$MOUSER_REPORTS/preload.cjs"
export NODE_OPTIONS="\${NODE_OPTIONS:+$NODE_OPTIONS }--require \\"$MOUSER_REPORTS/preload.cjs\\""`,
});
