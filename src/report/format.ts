import type { Change, CheckResult } from "../../services/Probe.ts";
import { type Tokens, totalTokens } from "../../services/Tokens.ts";
import { countBy } from "../text/count.ts";
import type { Finding } from "../verdict/Finding.ts";
import { failingChecks, type Standard } from "../verdict/Standard.ts";

export const formatDuration = (ms: number): string =>
  ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(ms / 60_000)} min ${Math.floor(ms / 1000) % 60} s`;

export const formatTime = (ms: number): string => new Date(ms).toISOString().replace(/\.\d+/, "");

const compactCount = (count: number): string =>
  count < 1000 ? `${count}` : count < 1e6 ? `${(count / 1000).toFixed(1)}k` : `${(count / 1e6).toFixed(2)}M`;

export const formatUsage = (tokens: Tokens): string =>
  `${compactCount(totalTokens(tokens))} tokens${tokens.cost > 0 ? `, $${tokens.cost.toFixed(tokens.cost < 0.1 ? 4 : 2)}` : ""}`;

export const changeMark = ({ before, after }: Change): "A" | "D" | "M" =>
  before === null ? "A" : after === null ? "D" : "M";

/** Such as "12 passed, 1 failed". It is empty where the runner named no test. */
export const formatTests = ({ tests }: CheckResult): string => {
  const counts = countBy(tests, ({ status }) => status);
  return ["passed", "failed", "skipped"]
    .flatMap((status) => (counts.has(status) ? `${counts.get(status)} ${status}` : []))
    .join(", ");
};

export const formatResult = ({ pass, exitCode }: CheckResult): string =>
  pass ? "passed" : exitCode === null ? "timed out" : "failed";

export const WAIVERS: Readonly<Record<NonNullable<Finding["waivedBy"]>, string>> = {
  allowTestEdits: "waived by --allow-test-edits",
  review: "waived by the review",
};

export const formatFinding = ({ message, waivedBy }: Finding): string =>
  waivedBy ? `${message} (${WAIVERS[waivedBy]})` : message;

/** What a check's result means beside the start. */
export const checkRemark = (standard: Standard, result: CheckResult): string => {
  const before = standard.baseline.find(({ name }) => name === result.name);
  if (!standard.checks.some(({ name }) => name === result.name)) return "new";
  if (!before || before.pass) return "";
  if (result.pass) return "was failing before";
  return failingChecks(standard, [result]).length > 0 ? "was failing before too" : "was failing before, and is excused";
};
