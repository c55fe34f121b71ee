import * as Option from "effect/Option";
import * as Schema from "effect/Schema";
import type { TestResult } from "../../services/Probe.ts";
import { type Runner, suiteResult } from "./runner.ts";

const STATUSES = { PASS: "passed", FAIL: "failed", SKIP: "skipped" } as const;

const decodeEvent = Schema.decodeUnknownOption(
  Schema.fromJsonString(Schema.Struct({ Package: Schema.String, Output: Schema.String })),
);

/**
 * `go test -v` prints a package's tests, and then the package. A subtest counts as a case of its parent.
 * The flag is given by its long name, which no other Go command takes for its own.
 */
export const goTest: Runner = {
  before: `
for module in go.mod go.work ./*/go.mod ../go.mod ../../go.mod; do
  if [ -f "$module" ] && flags=$(go env GOFLAGS 2>/dev/null); then export GOFLAGS="$flags -test.v"; break; fi
done`,
  output: () => {
    const results: Array<TestResult> = [];
    // With `-json` the lines of packages are mixed, and each says whose it is.
    const open = new Map<string, { tests: Array<Omit<TestResult, "suite">>; finished: boolean }>();
    const read = (owner: string, text: string): void => {
      const run = open.get(owner) ?? { tests: [], finished: false };
      open.set(owner, run);
      const [, verdict, name] = /--- (PASS|FAIL|SKIP): ([^\s/]+)\S* \([\d.]+s\)$/.exec(text) ?? [];
      if (name) run.tests.push({ name, status: STATUSES[verdict as keyof typeof STATUSES] });
      // The testing package prints this last, unless something ended the process first.
      run.finished ||= /(?:PASS|FAIL)$/.test(text);
      const [, mark, path] = /^(ok|FAIL|\?) *\t(\S+)/.exec(text) ?? [];
      if (path === undefined) return;
      const suite = `package:${path}`;
      for (const test of run.tests) results.push({ suite, ...test });
      if (run.tests.length > 0 || mark === "FAIL") results.push(suiteResult(suite, run.finished));
      else if (run.finished || mark === "?") results.push(suiteResult(suite, true));
      open.delete(owner);
    };
    return {
      sign: /PASS|FAIL|SKIP|ok|\?/,
      line: (text) => {
        const event = text.startsWith('{"Time"') ? Option.getOrUndefined(decodeEvent(text)) : undefined;
        read(event?.Package ?? "", event?.Output.trimEnd() ?? text);
      },
      results: () => results,
    };
  },
  noise: /^=== (?:RUN|PAUSE|CONT|NAME) |^[ \t]*--- PASS: /,
};
