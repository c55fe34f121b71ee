import type { Runner } from "./runner.ts";

/** Vitest's JSON report has Jest's format, so it is left for that runner to read. */
export const vitest: Runner = {
  nodeHook: {
    when: String.raw`/\/vitest\/vitest\.mjs$/.test(entry)`,
    source: `
const given = process.argv.slice(2).join(" ");
if (!/--outputFile(?!\\.(?!json))|--reporter[= ]json|^(bench|list|init)\\b/.test(given)) {
  if (!given.includes("--reporter")) addArguments("--reporter=default");
  addArguments("--reporter=json", "--outputFile.json=" + reportFile("jest"));
}
claim();`,
  },
  noise: /^JSON report written to .*\.jest$/,
};
