import * as Arr from "effect/Array";
import type { PolicyCheck } from "../../services/Policy.ts";
import type { Check } from "../../services/Probe.ts";
import { harnessPaths } from "../meris.ts";
import { type PlacedPolicy, policyInputs } from "../policy/load.ts";
import { joinPath, upwards } from "../text/paths.ts";
import { definitionOfDone } from "./definitionOfDone.ts";
import { checksFromEcosystem, ECOSYSTEM_FILES, ecosystemFrom } from "./detect.ts";

export const AGENTS_PATHS: ReadonlyArray<string> = [
  "AGENTS.md",
  "agents.md",
  "Agents.md",
  ...harnessPaths("AGENTS.md"),
];

/** Every file that can decide a workspace's policy or checks. */
export const discoveryInputs = (prefix: string): ReadonlyArray<string> => [
  ...policyInputs(prefix),
  ...upwards(prefix).flatMap((folder) =>
    [...AGENTS_PATHS, ...ECOSYSTEM_FILES].map((name) => (folder === "" ? name : `${folder}/${name}`)),
  ),
];

const placed = (checks: ReadonlyArray<PolicyCheck>, cwd: string, source: Check["source"]): ReadonlyArray<Check> =>
  checks.map(({ name, command }) => ({ name, command, cwd, source }));

export const definedChecks = (files: ReadonlyMap<string, string>, folder: string): ReadonlyArray<Check> => {
  const commands = AGENTS_PATHS.flatMap((path) => definitionOfDone(files.get(joinPath(folder, path)) ?? ""));
  return placed(
    Arr.dedupe(commands).map((command) => ({ name: command, command })),
    folder,
    "definition",
  );
};

/** The policy's checks, else the Definition of Done, else what is detected: in the workspace, and then upwards. */
export const checksFrom = (
  files: ReadonlyMap<string, string>,
  prefix: string,
  { policy, folder }: PlacedPolicy,
): ReadonlyArray<Check> => {
  if (policy.verify.checks !== null) return placed(policy.verify.checks, folder, "policy");
  const candidates = upwards(prefix).flatMap((at) => [
    policy.sensors.onComplete ? definedChecks(files, at) : [],
    placed(checksFromEcosystem(ecosystemFrom(files, at)), at, "detected"),
  ]);
  return candidates.find((checks) => checks.length > 0) ?? [];
};

/** A detected check stays the same one when a new lockfile changes how it is spelt. */
export const isSameCheck = (a: Check, b: Check): boolean =>
  a.cwd === b.cwd &&
  (a.command === b.command || (a.source === "detected" && b.source === a.source && a.name === b.name));

/** Adds the checks that are new, each under a name of its own. None is ever dropped. */
export const pinChecks = (pinned: ReadonlyArray<Check>, found: ReadonlyArray<Check>): ReadonlyArray<Check> => {
  const checks = [...pinned];
  for (const check of found) {
    if (checks.some((known) => isSameCheck(known, check))) continue;
    const taken = checks.some(({ name }) => name === check.name);
    checks.push(taken ? { ...check, name: `${check.name}-${checks.length + 1}` } : check);
  }
  return checks;
};

export const hiddenChecks = (commands: ReadonlyArray<string>, prefix: string): ReadonlyArray<Check> =>
  placed(
    commands.map((command, index) => ({ name: `hidden-${index + 1}`, command })),
    prefix,
    "hidden",
  );
