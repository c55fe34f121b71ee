import type { TestResult } from "../../services/Probe.ts";
import { type Runner, suiteResult } from "./runner.ts";

const STATUSES = { ok: "passed", FAILED: "failed", ignored: "skipped" } as const;

/** libtest names each test as it ends. A test is known by its name alone, as it may move between binaries. */
export const cargoTest: Runner = {
  // Cargo would take what a copy built for the repository's own.
  inCopy: '[ -z "$CARGO_TARGET_DIR" ] || export CARGO_TARGET_DIR="$MOUSER_COPY/target"',
  output: () => {
    const results: Array<TestResult> = [];
    let unfinished = 0;
    let running: string | undefined;
    return {
      sign: /running |test |ok|FAILED|ignored/,
      line: (text) => {
        if (/^running \d+ tests?$/.test(text)) unfinished += 1;
        if (text.startsWith("test result: ")) unfinished -= 1;
        // What a test prints can come between its name and its verdict.
        const [, path = running, rest = text] = /^test (.+?)(?: - should panic)? \.\.\. (.*)/.exec(text) ?? [];
        const [, verdict] = /^(ok|FAILED|ignored)(?:,.*| <.*>)?$/.exec(rest) ?? [];
        running = verdict || unfinished === 0 ? undefined : path;
        if (path === undefined || verdict === undefined) return;
        // A test may move between modules, and a documentation test between lines.
        const name = path.includes(" (line ") ? path.replace(/ \(line \d+\)/, "") : path.replace(/^.*::/, "");
        results.push({ suite: "", name, status: STATUSES[verdict as keyof typeof STATUSES] });
      },
      results: () => (unfinished > 0 ? [...results, suiteResult("", false)] : results),
    };
  },
};
