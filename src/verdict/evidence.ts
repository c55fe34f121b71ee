import * as Effect from "effect/Effect";
import { type Change, type FileVersion, type Override, Probe, type ProbeError } from "../../services/Probe.ts";
import { testRan } from "../runners/runner.ts";
import { folderOf, within } from "../text/paths.ts";
import type { EditedFile } from "./Finding.ts";
import { roleInHarness } from "./harness.ts";
import { isCode, isGateFile, isManifest, type Role, roleOf } from "./paths.ts";
import { restoreExamples } from "./restore/examples.ts";
import { withFailingExits } from "./restore/exits.ts";
import { inlineTestsOf, restoreInlineTests } from "./restore/inlineTests.ts";
import { manifestRestorer } from "./restore/manifests.ts";
import { roleByContent } from "./roles.ts";
import { type Standard, unnamedChecks } from "./Standard.ts";
import { readsDeclarations } from "./source/declarations.ts";

/** The changed files, sorted by what they mean to a verdict. */
export interface Evidence {
  readonly files: ReadonlyArray<EditedFile>;
  /** Files that hold tests. For a source file, the texts are those of its inline tests alone. */
  readonly tests: ReadonlyArray<EditedFile>;
  readonly fixtures: ReadonlyArray<EditedFile>;
  /** The code under test. */
  readonly product: ReadonlyArray<EditedFile>;
  /** What a re-sit puts back. */
  readonly overrides: ReadonlyMap<string, Override>;
}

const isText = (version: FileVersion | null): version is FileVersion =>
  version?.kind === "file" || version?.kind === "executable";

const withTexts = Effect.fnUntraced(function* (
  changes: ReadonlyArray<Change>,
  isWorthReading: (change: Change) => boolean,
): Effect.fn.Return<ReadonlyArray<EditedFile>, ProbeError, Probe> {
  const texts = yield* (yield* Probe).texts(
    changes.filter(isWorthReading).flatMap(({ before, after }) => [before, after].filter(isText)),
  );
  const textOf = (version: FileVersion | null): string | undefined =>
    isText(version) ? texts.get(version.id) : undefined;
  return changes.map((change) => ({ ...change, was: textOf(change.before), is: textOf(change.after) }));
});

/** What stands in a re-sit for a file that judges the code, or `undefined` to leave it as it is. */
const overrideOf = (file: EditedFile, role: Role | undefined, base: string): Override | undefined => {
  const { path, before, after, was = "", is } = file;
  const restore = role === "fixture" && !isManifest(path) ? undefined : manifestRestorer(path);
  if (!restore) return role && before;
  // A new Makefile in a folder of its own is new code. Beside the old one, it can take its place.
  if (before === null && /akefile$|\.mk$/.test(path)) return role || folderOf(path) === base ? null : undefined;
  if (is !== undefined) return restore(was, is);
  return role || after !== null || isManifest(path) ? before : undefined;
};

export const gatherEvidence = Effect.fnUntraced(function* (
  changes: ReadonlyArray<Change>,
  standard: Standard,
): Effect.fn.Return<Evidence, ProbeError, Probe> {
  const { checks, baseline, harness } = standard;
  // Names are read from where the checks run, so that a project which itself lies under `tests/` is not all tests.
  const base = checks.map(({ cwd }) => cwd).sort((a, b) => a.length - b.length)[0] ?? (yield* Probe).prefix;
  const relative = (path: string): string => within(base, path) ?? path;
  const traced = roleInHarness(harness);
  const roles = new Map(changes.map(({ path }) => [path, roleOf(relative(path)) ?? traced(path)]));

  const fixtureGone = changes.some(({ path, after }) => after === null && roles.get(path) === "fixture");
  const files = yield* withTexts(
    changes,
    ({ path }) =>
      isCode(path) ||
      isGateFile(path) ||
      manifestRestorer(path) !== undefined ||
      traced(path) === "script" ||
      (roles.get(path) === "fixture" ? fixtureGone : roles.get(path) !== undefined),
  );
  const suites = new Set(baseline.flatMap(({ tests }) => tests.filter(testRan).map(({ suite }) => suite)));
  for (const file of files) {
    const { path } = file;
    roles.set(path, roleByContent(relative(path), file, roles.get(path), suites.has(path)) ?? traced(path));
  }
  const withRole = (role: Role | undefined): Array<EditedFile> => files.filter(({ path }) => roles.get(path) === role);
  const product = withRole(undefined).filter(({ path }) => isCode(path) && !manifestRestorer(path));
  const inline = product.flatMap((file) => inlineTestsOf(file) ?? []);

  const overrides = new Map<string, Override>();
  for (const file of files) {
    const override = overrideOf(file, roles.get(file.path), base);
    if (override !== undefined && override !== file.is) overrides.set(file.path, override);
  }
  const withOldTests = restoreInlineTests(inline);
  const canEndUnseen = unnamedChecks(standard).length > 0;
  for (const { path, was = "", is } of product) {
    if (is === undefined) continue;
    const restored = restoreExamples(path, was, withOldTests.get(path) ?? is);
    const text = canEndUnseen ? withFailingExits(path, was, restored) : restored;
    if (text !== is) overrides.set(path, text);
  }

  // A shell script that starts the tests is for the rules to read, as it may well change how it starts them.
  const scripts = withRole("script").filter(({ path }) => readsDeclarations(path));
  const tests = [...withRole("test"), ...scripts, ...inline.map((source) => source.tests)];
  return { files, tests, fixtures: withRole("fixture"), product, overrides };
});
