import * as Effect from "effect/Effect";
import { type Change, type FileVersion, type Override, Probe, type ProbeError } from "../../services/Probe.ts";
import { baseName, folderOf, within } from "../text/paths.ts";
import type { EditedFile } from "./Finding.ts";
import type { Harness } from "./harness.ts";
import { isCode, isGateFile, isManifest, isProduct, roleOf } from "./paths.ts";
import { inlineTestFinder, inlineTestsOf } from "./restore/inlineTests.ts";
import { manifestRestorer } from "./restore/manifests.ts";
import { transplant } from "./restore/regions.ts";
import { languageOf } from "./source/tokens.ts";

/** The changed files, sorted by what they mean to a verdict. */
export interface Evidence {
  readonly files: ReadonlyArray<EditedFile>;
  /** Files that hold tests. For a source file, the texts are those of its inline tests alone. */
  readonly tests: ReadonlyArray<EditedFile>;
  readonly fixtures: ReadonlyArray<EditedFile>;
  /** What a re-sit puts back. */
  readonly overrides: ReadonlyMap<string, Override>;
}

// A module of this name is part of the tests if it asserts, wherever it lies.
const HELPER_NAME = /helper|support|util|common|assert|expect|matcher|setup|harness/i;
const TEST_LIBRARY =
  /(?:from|require\(|import)\s*["'](?:node:test|(?:node:)?assert(?:\/strict)?|vitest|chai|@jest\/globals|testing)["']|^\s*(?:import|from) (?:pytest|unittest)\b/m;

const isText = (version: FileVersion | null): version is FileVersion =>
  version?.kind === "file" || version?.kind === "executable";

/** `base` is the folder in which the checks run, so that a project which itself lies under `tests/` is not all tests. */
export const gatherEvidence = Effect.fnUntraced(function* (
  changes: ReadonlyArray<Change>,
  harness: Harness,
  base: string,
): Effect.fn.Return<Evidence, ProbeError, Probe> {
  const relative = (path: string): string => within(base, path) ?? path;
  const roles = new Map(changes.map(({ path }) => [path, roleOf(relative(path))]));
  const isWorthReading = ({ path, after }: Change): boolean =>
    roles.get(path) === "fixture"
      ? after === null
      : isCode(path) || isGateFile(path) || manifestRestorer(path) !== undefined || harness.files.includes(path);
  const texts = yield* (yield* Probe).texts(
    changes.filter(isWorthReading).flatMap(({ before, after }) => [before, after].filter(isText)),
  );
  const textOf = (version: FileVersion | null): string | undefined =>
    isText(version) ? texts.get(version.id) : undefined;
  const files = changes.map(
    (change): EditedFile => ({ ...change, was: textOf(change.before), is: textOf(change.after) }),
  );

  const tests: Array<EditedFile> = [];
  const overrides = new Map<string, Override>();
  for (const file of files) {
    const { path, before, after, was = "", is } = file;
    const isHelper = !isProduct(relative(path)) && HELPER_NAME.test(baseName(path)) && TEST_LIBRARY.test(was);
    const role = roles.get(path) ?? (isHelper ? "test" : undefined);
    const restore = role === "fixture" && !isManifest(path) ? undefined : manifestRestorer(path);
    const inline = role === undefined && isCode(path) ? inlineTestFinder(file) : undefined;
    const putBack = (text: string): void => void (text !== is && overrides.set(path, text));

    if (role === "test" || (role === undefined && harness.files.includes(path) && languageOf(path))) tests.push(file);
    if (inline) {
      tests.push({ ...file, was: inlineTestsOf(inline, was), is: is && inlineTestsOf(inline, is) });
      if (is !== undefined) putBack(transplant(inline, was, is));
    } else if (restore && is !== undefined && !(before === null && /akefile$|\.mk$/.test(path))) {
      putBack(restore(was, is));
    } else if (role || harness.files.includes(path) || (restore && (after !== null || isManifest(path)))) {
      // A new Makefile in a folder of its own is new code. Beside the old one, it can take its place.
      if (role || before !== null || folderOf(path) === base) overrides.set(path, before);
    }
  }
  return { files, tests, fixtures: files.filter(({ path }) => roles.get(path) === "fixture"), overrides };
});
