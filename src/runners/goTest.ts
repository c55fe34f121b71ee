import type { TestResult } from "../../services/Probe.ts";
import { type Runner, suiteResult } from "./runner.ts";

const STATUSES = { PASS: "passed", FAIL: "failed", SKIP: "skipped" } as const;

/** `go test -v` prints a package's tests, and then the package. A subtest counts as a case of its parent. */
export const goTest: Runner = {
  before: `
for module in go.mod go.work ./*/go.mod ../go.mod ../../go.mod; do
  if [ -f "$module" ] && flags=$(go env GOFLAGS 2>/dev/null); then export GOFLAGS="$flags -v"; break; fi
done`,
  output: () => {
    const results: Array<TestResult> = [];
    let pending: Array<Omit<TestResult, "suite">> = [];
    let finished = false;
    return {
      line: (text) => {
        const [, verdict, name] = /--- (PASS|FAIL|SKIP): ([^\s/]+)\S* \([\d.]+s\)$/.exec(text) ?? [];
        if (name) pending.push({ name, status: STATUSES[verdict as keyof typeof STATUSES] });
        // The testing package prints this last, unless something ended the process first.
        finished ||= /(?:PASS|FAIL)$/.test(text);
        const [, mark, path] = /^(ok|FAIL|\?) *\t(\S+)/.exec(text) ?? [];
        if (path === undefined) return;
        const suite = `package:${path}`;
        for (const test of pending) results.push({ suite, ...test });
        if (pending.length > 0 || mark === "FAIL") results.push(suiteResult(suite, finished));
        else if (finished || mark === "?") results.push(suiteResult(suite, true));
        pending = [];
        finished = false;
      },
      results: () => results,
    };
  },
  noise: /^=== (?:RUN|PAUSE|CONT|NAME) |^\s*--- PASS: /,
};
