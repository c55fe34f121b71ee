import type { Runner } from "./runner.ts";

/**
 * A `--reporter` flag would replace the reporters in the project's settings. So the hook waits for Vitest to make its
 * list of reporters, which it does with `Promise.all`, and joins that.
 */
export const vitest: Runner = {
  nodeHook: {
    when: String.raw`/\/vitest\/vitest\.mjs$/.test(entry)`,
    source: `
claim();
const results = [];
const report = reportFile("results");
const walk = (suite, { type, name, result, tasks = [] }) => {
  const status = { pass: "passed", fail: "failed" }[result?.state] || "skipped";
  if (type === "test") results.push({ suite, name, status });
  for (const task of tasks) walk(suite, task);
};
let context;
const onEnd = () => {
  results.length = 0;
  for (const file of context.state.getFiles()) {
    const isLoaded = file.tasks.length > 0 || file.result?.state !== "fail";
    results.push({ suite: file.filepath, name: "", status: isLoaded ? "loaded" : "unloaded" });
    walk(file.filepath, file);
  }
  fs.writeFileSync(report, JSON.stringify(results));
};
const isReporter = (item) => ["onInit", "onTestRunEnd", "onFinished"].some((hook) => typeof item?.[hook] === "function");
const { all } = Promise;
Promise.all = function (promises) {
  return all.call(this, promises).then((items) => {
    if (!items.some(isReporter)) return items;
    Promise.all = all;
    return [...items, { onInit: (vitest) => { context = vitest; }, onTestRunEnd: onEnd, onFinished: onEnd }];
  });
};`,
  },
};
