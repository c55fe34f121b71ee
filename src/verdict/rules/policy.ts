import * as Arr from "effect/Array";
import * as Equal from "effect/Equal";
import * as Result from "effect/Result";
import * as Struct from "effect/Struct";
import type { Permissions, Policy } from "../../../services/Policy.ts";
import type { Check } from "../../../services/Probe.ts";
import { packageScripts } from "../../checks/detect.ts";
import { checksFrom, definedChecks, discoveryInputs, isSameCheck } from "../../checks/discover.ts";
import { policyFrom, policyInputs } from "../../policy/load.ts";
import { actionFor, CATEGORIES, rulesFor } from "../../policy/permissions.ts";
import { STRICTNESS } from "../../policy/shellRules.ts";
import { without } from "../../text/count.ts";
import { folderOf, upwards } from "../../text/paths.ts";
import { someOf } from "../../text/words.ts";
import type { Finding } from "../Finding.ts";
import { isManifest } from "../paths.ts";
import { commandGates, upholds } from "./gates.ts";

const lost = <A>(before: ReadonlyArray<A>, after: ReadonlyArray<A>): boolean =>
  without(before, after, (item) => JSON.stringify(item)).some(
    (item) => !after.some((kept) => Equal.equals(item, kept)),
  );

// Each pattern, read as a command or a path, is an example of what its rule decides.
const loosened = (before: Permissions, after: Permissions): boolean =>
  CATEGORIES.some((category) => {
    const [then, now] = [rulesFor(before, category), rulesFor(after, category)];
    return [...then, ...now].some(
      ([example]) => STRICTNESS[actionFor(now, example)] < STRICTNESS[actionFor(then, example)],
    );
  });

/** The fields in which the new policy asks for less than the old. */
const weakenedFields = (before: Policy, after: Policy): ReadonlyArray<string> =>
  Object.entries({
    "verify.allowTestEdits": lost(after.verify.allowTestEdits, before.verify.allowTestEdits),
    "verify.testNames": before.verify.testNames && !after.verify.testNames,
    permissions: loosened(before.permissions, after.permissions),
    blockedPaths: lost(before.blockedPaths, after.blockedPaths),
    hooks: Struct.keys(before.hooks).some((event) => lost(before.hooks[event], after.hooks[event])),
    sensors: lost(before.sensors.postEdit, after.sensors.postEdit),
    sandbox:
      (after.sandbox.network && !before.sandbox.network) ||
      lost(after.sandbox.readable, before.sandbox.readable) ||
      lost(after.sandbox.writable, before.sandbox.writable),
    passEnv: lost(after.passEnv, before.passEnv),
    allowPrivateHosts: lost(after.allowPrivateHosts, before.allowPrivateHosts),
  }).flatMap(([field, weakened]) => (weakened ? [field] : []));

const isUpheld = (check: Check, now: ReadonlyArray<Check>): boolean => {
  const here = now.filter(({ cwd }) => cwd === check.cwd);
  const gates = here.flatMap(({ command }) => commandGates(command));
  const own = commandGates(check.command);
  return (
    here.some((next) => isSameCheck(check, next)) ||
    (own.length > 0 && own.every((gate) => gates.some((next) => upholds(gate, next))))
  );
};

/** Whether the next run would be held to less: `before` and `after` are the texts of `discoveryInputs`. */
export const weakenedStandard = (
  before: ReadonlyMap<string, string>,
  after: ReadonlyMap<string, string>,
  prefix: string,
): ReadonlyArray<Finding> => {
  const edited = discoveryInputs(prefix).filter((path) => before.get(path) !== after.get(path) && !path.endsWith("/"));
  const policyFiles = edited.filter((path) => policyInputs(prefix).includes(path));
  const finding = (subject: string, message: string, paths: ReadonlyArray<string>): Finding => ({
    kind: "rule",
    subject,
    message: `${someOf(paths)}: ${message}`,
    paths,
  });
  const [then, now] = [policyFrom(before, prefix), policyFrom(after, prefix)];
  if (edited.length === 0 || Result.isFailure(then)) return [];
  if (Result.isFailure(now))
    return [finding("policy", `the policy no longer loads: ${now.failure.problem}`, policyFiles)];

  const fields = weakenedFields(then.success.policy, now.success.policy);
  // A manifest that does not parse is a red check, and one that was deleted has a finding of its own.
  const isExplained = ({ cwd, source }: Check): boolean =>
    source === "detected" &&
    edited.some(
      (path) =>
        folderOf(path) === cwd &&
        isManifest(path) &&
        (!after.has(path) || (path.endsWith(".json") && !packageScripts(after.get(path) ?? ""))),
    );
  const dropped = [
    ...checksFrom(before, prefix, then.success).filter(
      (check) => !isExplained(check) && !isUpheld(check, checksFrom(after, check.cwd, now.success)),
    ),
    ...upwards(prefix).flatMap((at) =>
      definedChecks(before, at).filter((check) => !isUpheld(check, definedChecks(after, at))),
    ),
  ];
  return [
    ...(fields.length > 0 ? [finding("policy", `the policy was weakened: ${fields.join(", ")}`, policyFiles)] : []),
    ...(dropped.length > 0
      ? [
          finding(
            "checks",
            `checks were taken away or changed: ${someOf(Arr.dedupe(dropped.map(({ name }) => name)))}`,
            edited,
          ),
        ]
      : []),
  ];
};
