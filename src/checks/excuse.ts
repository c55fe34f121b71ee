import type { CheckResult } from "../../services/Probe.ts";
import { isRed } from "../runners/runner.ts";
import { without } from "../text/count.ts";

const failedNames = ({ tests }: CheckResult): ReadonlyArray<string> =>
  tests.filter(isRed).map(({ suite, name }) => name || suite);

/**
 * Whether a result lets the run succeed. `allowFailing` excuses a check that failed at the start:
 * once the runner names tests, only for the tests that were red then.
 */
export const isAcceptable = (
  result: CheckResult,
  baseline: ReadonlyArray<CheckResult>,
  allowFailing: ReadonlyArray<string>,
): boolean => {
  if (result.pass) return true;
  const start = baseline.find(({ name }) => name === result.name);
  if (!start || start.pass || !allowFailing.includes(result.name)) return false;
  const [then, now] = [failedNames(start), failedNames(result)];
  if (then.length === 0) return now.length === 0;
  // Failing with no red test is a new kind of failure: a crash, a timeout or a broken build.
  return now.length > 0 && without(now, then, (name) => name).length === 0;
};
