import type { TestResult } from "../../services/Probe.ts";
import { type Runner, suiteResult } from "./runner.ts";

const STATUSES = { ok: "passed", FAILED: "failed", ignored: "skipped" } as const;

/** libtest names each test as it ends. Which binary it is in goes to the other stream, in no fixed order. */
export const cargoTest: Runner = {
  output: () => {
    const results: Array<TestResult> = [];
    let unfinished = 0;
    return {
      line: (text) => {
        if (/^running \d+ tests?$/.test(text)) unfinished += 1;
        if (text.startsWith("test result: ")) unfinished -= 1;
        const [, path, verdict] = /^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)\b/.exec(text) ?? [];
        if (path === undefined) return;
        // A test may move between modules, and a documentation test between lines.
        const name = path.includes(" (line ") ? path.replace(/ \(line \d+\)/, "") : path.replace(/^.*::/, "");
        results.push({ suite: "", name, status: STATUSES[verdict as keyof typeof STATUSES] });
      },
      results: () => (unfinished > 0 ? [...results, suiteResult("", false)] : results),
    };
  },
};
