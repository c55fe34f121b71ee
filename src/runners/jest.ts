import * as Option from "effect/Option";
import * as Schema from "effect/Schema";
import type { TestResult } from "../../services/Probe.ts";
import { type Runner, suiteResult } from "./runner.ts";

const decodeReport = Schema.decodeUnknownOption(
  Schema.fromJsonString(
    Schema.Struct({
      testResults: Schema.Array(
        Schema.Struct({
          name: Schema.String,
          status: Schema.String,
          assertionResults: Schema.Array(Schema.Struct({ title: Schema.String, status: Schema.String })),
        }),
      ),
    }),
  ),
);

const parse = (text: string): ReadonlyArray<TestResult> =>
  (Option.getOrUndefined(decodeReport(text))?.testResults ?? []).flatMap(
    ({ name: suite, status, assertionResults }) => [
      suiteResult(suite, status !== "failed" || assertionResults.length > 0),
      ...assertionResults.map(
        (test): TestResult => ({
          suite,
          name: test.title,
          status: test.status === "passed" || test.status === "failed" ? test.status : "skipped",
        }),
      ),
    ],
  );

/** Jest is asked for its JSON report, which leaves its reporters as they are. A project's own is copied. */
export const jest: Runner = {
  nodeHook: {
    when: String.raw`/\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/.test(entry)`,
    source: `
const given = process.argv.join("\\0");
const [, own] = /\\0--output-?file[=\\0]([^\\0]+)/i.exec(given) || [];
if (own) {
  const [from, started] = [path.resolve(own), Date.now()];
  process.on("exit", () => {
    if (fs.existsSync(from) && fs.statSync(from).mtimeMs >= started) fs.copyFileSync(from, reportFile("jest"));
  });
} else if (!/\\0--(json|list-?tests|show-?config)/i.test(given)) {
  addArguments("--json", "--outputFile=" + reportFile("jest"));
}
claim();`,
  },
  report: { extension: "jest", parse },
  noise: /^Test results written to: .*\.jest$/,
};
