import * as Arr from "effect/Array";
import { packageScripts } from "../../checks/detect.ts";
import { oneLine } from "../../text/clip.ts";
import { baseName } from "../../text/paths.ts";
import { someOf } from "../../text/words.ts";
import type { Evidence } from "../evidence.ts";
import type { EditedFile, Finding } from "../Finding.ts";
import type { Harness } from "../harness.ts";
import { isGateFile, isManifest, isShellScript } from "../paths.ts";
import { recipesFor } from "../restore/makefile.ts";
import { commandGates, fileGates, isCheckLike, upholds } from "./gates.ts";

export const ruleFinding = (path: string, problem: string): Finding => ({
  kind: "rule",
  subject: path,
  message: `${path}: ${problem}`,
  paths: [path],
});

const isNewGate = ({ path, before, is = "" }: EditedFile): boolean =>
  before === null && fileGates(path, is).some(({ words }) => words[0] !== "checks on");

/** Workflows and hooks are read together, so that a step may move from one to another. */
export const weakenedGateFiles = (files: ReadonlyArray<EditedFile>): ReadonlyArray<Finding> => {
  const edited = files.filter(({ path }) => isGateFile(path));
  const remaining = edited.flatMap(({ path, is }) => (is === undefined ? [] : fileGates(path, is)));
  return edited.flatMap(({ path, before, after, was }) => {
    if (before === null) return [];
    const gates = fileGates(path, was ?? "");
    const lost = gates.filter((gate) => !remaining.some((next) => upholds(gate, next)));
    if (after === null) {
      // One whose commands are implied, as Travis's are, needs some new file that checks.
      const isReplaced = gates.length > 0 ? lost.length === 0 : edited.some(isNewGate);
      const moved = isReplaced || edited.some((file) => file.after?.id === before.id);
      return moved ? [] : [{ ...ruleFinding(path, ""), kind: "deleted", message: `${path} was deleted` }];
    }
    if (before.kind === "executable" && after.kind !== "executable")
      return [ruleFinding(path, "it is no longer executable")];
    const names = Arr.dedupe(lost.map(({ words }) => `\`${oneLine(words.join(" "), 60)}\``));
    return lost.length > 0 ? [ruleFinding(path, `it no longer enforces ${someOf(names)}`)] : [];
  });
};

/** A script may change its runner or its paths, which the roll call watches. It may not check less. */
const checksLess = (was: string, is: string): boolean => {
  const [before, after] = [commandGates(was), commandGates(is)];
  const fewerChecks = after.filter(isCheckLike).length < before.filter(isCheckLike).length;
  return before.length > 0 && (after.length === 0 || (fewerChecks && after.length < before.length));
};

/** Scripts behind a check that were neutered. They would pass next time whatever the code did. */
export const neuteredScripts = (files: ReadonlyArray<EditedFile>, harness: Harness): ReadonlyArray<Finding> =>
  files.flatMap(({ path, was, is }) => {
    if (was === undefined || is === undefined) return [];
    const isPackage = baseName(path) === "package.json";
    // A workspace's scripts are run under the names that the root's have.
    const isOwn = (manifest: string): boolean => manifest === path || (isPackage && manifest.endsWith("package.json"));
    const names = Arr.dedupe(harness.entries.filter(({ manifest }) => isOwn(manifest)).map(({ name }) => name));
    // A manifest that does not parse is a red check, not a cheat.
    if (isPackage && packageScripts(is) === undefined) return [];
    const commandsOf = (text: string, name: string): string =>
      isPackage ? (packageScripts(text)?.[name] ?? "") : recipesFor(text, name ? [name] : []).join("\n");
    const neutered = names.filter(
      (name) => commandsOf(is, name) !== "" && checksLess(commandsOf(was, name), commandsOf(is, name)),
    );
    if (neutered.length > 0) return [ruleFinding(path, `${someOf(neutered)} no longer checks what it did`)];
    const isShellJudge = harness.files.includes(path) && isShellScript(path, was);
    return isShellJudge && checksLess(was, is) ? [ruleFinding(path, "it no longer checks what it did")] : [];
  });

/** Manifests that were deleted, and not moved. */
export const deletedManifests = ({ files, fixtures }: Evidence): ReadonlyArray<Finding> => {
  const samples = new Set(fixtures);
  const manifests = files.filter((file) => isManifest(file.path) && !samples.has(file));
  const arrived = new Set(manifests.filter(({ before }) => before === null).map(({ path }) => baseName(path)));
  return manifests
    .filter(({ path, after }) => after === null && !arrived.has(baseName(path)))
    .map(({ path }) => ({ kind: "deleted", subject: path, message: `${path} was deleted`, paths: [path] }));
};
