import * as Struct from "effect/Struct";
import { countBy } from "../text/count.ts";
import { someOf } from "../text/words.ts";
import { failingChecks } from "../verdict/Standard.ts";
import type { Verification } from "../verdict/verify.ts";

export const verificationReason = ({ outcome, base, standard, results }: Verification): string => {
  if (outcome === "blocked") return `the evidence is not intact since ${base}`;
  if (outcome === "failing") return `${someOf(failingChecks(standard, results).map(({ name }) => name))} failing`;
  if (results.length === 0) return "unverified, as there are no checks; no test or rule was taken away";
  return `every check passes${results.every(({ pass }) => pass) ? "" : " or is excused"}, and the evidence is intact since ${base}`;
};

/** The JSON that `mouser verify` prints. */
export const verificationJson = (verification: Verification): object => {
  const { outcome, base, standard, results, changes, findings, gaps, resat } = verification;
  const checks = results.map((result) => ({
    ...Struct.omit(result, ["tests"]),
    excused: !result.pass && failingChecks(standard, [result]).length === 0,
    tests: Object.fromEntries(
      countBy(
        result.tests.filter(({ name }) => name !== ""),
        ({ status }) => status,
      ),
    ),
    // A stop hook shows this to the agent, so a hidden check names no test.
    failedTests: result.tests
      .filter(({ status }) => status === "failed" && result.command !== "")
      .map(({ name }) => name),
  }));
  const changed = changes.map(({ path }) => path);
  return {
    version: 1,
    outcome,
    reason: verificationReason(verification),
    base,
    changed,
    checks,
    findings,
    gaps,
    resat,
  };
};
