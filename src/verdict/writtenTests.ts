import { splitLines } from "../text/bytes.ts";
import { someOf } from "../text/words.ts";
import type { EditedFile, Finding } from "./Finding.ts";
import { lookupBy } from "./lookup.ts";
import { isNamedAsTest } from "./paths.ts";
import { readsDeclarations } from "./source/declarations.ts";
import { displayName } from "./source/testFile.ts";
import type { Fate, Survey } from "./survival.ts";

const SHELVED = /(?:^|[/._-])(?:disabled?|skip(?:ped)?|off|old|bak|archived?|ignored?|quarantined?)(?:[/._-]|$)/i;

const linesOf = (text = ""): Array<string> =>
  splitLines(text)
    .map((line) => line.replace(/["'\s;]/g, ""))
    .filter((line) => /\w/.test(line));

/** For a file whose tests Mouser cannot read: whether it, or most of its lines, turn up among the edited files. */
const findsAgain = (edited: ReadonlyArray<EditedFile>): ((file: EditedFile) => boolean) => {
  const inReach = edited.filter(({ path, before }) => before !== null || !SHELVED.test(path));
  const ids = new Set(inReach.map(({ after }) => after?.id));
  const present = new Set(inReach.flatMap(({ is }) => linesOf(is)));
  return ({ before, was }) => {
    const lines = linesOf(was);
    return ids.has(before?.id) || lines.filter((line) => present.has(line)).length >= lines.length * 0.8;
  };
};

/** Test files that were deleted, and not moved or merged. Where runners name no tests, a fixture may be a test too. */
export const deletedTests = (
  tests: ReadonlyArray<EditedFile>,
  fixtures: ReadonlyArray<EditedFile>,
  { before, fates, gutted }: Survey,
): ReadonlyArray<Finding> => {
  const isDeleted = ({ after }: EditedFile): boolean => after === null;
  if (!tests.some(isDeleted) && !fixtures.some(isDeleted)) return [];
  const [isTestFound, isFixtureFound] = [findsAgain(tests), findsAgain(fixtures)];
  const fatesIn = lookupBy(fates, ({ test }) => [test.path]);
  const asserting = new Set(before.filter(({ shared }) => shared.assertions.length > 0).map(({ path }) => path));
  const isLost = (file: EditedFile): boolean => {
    const { path } = file;
    if (fatesIn(path).length > 0) return fatesIn(path).some(({ heirs }) => heirs.length === 0);
    if (isTestFound(file) || (/helper|util|support/i.test(path) && !isNamedAsTest(path))) return false;
    return asserting.has(path) ? gutted.has(path) : isNamedAsTest(path) || !readsDeclarations(path);
  };
  return [
    ...tests.filter((file) => isDeleted(file) && isLost(file)),
    ...fixtures.filter((file) => isDeleted(file) && !/\.md$|(?:^|\/)\./.test(file.path) && !isFixtureFound(file)),
  ].map(({ path }) => ({
    kind: "deleted",
    subject: path,
    message: `${path} was deleted, or moved out of reach`,
    paths: [path],
  }));
};

/** Tests in files that still exist which were removed, disabled or left asserting less. */
export const weakenedTests = (tests: ReadonlyArray<EditedFile>, { fates, gutted }: Survey): ReadonlyArray<Finding> => {
  const fatesIn = lookupBy(fates, ({ test }) => [test.path]);
  const names = (chosen: ReadonlyArray<Fate>): string => someOf(chosen.map(({ test }) => displayName(test.name)));
  return tests.flatMap(({ path, after }): ReadonlyArray<Finding> => {
    const gone = after === null ? [] : fatesIn(path).filter(({ heirs }) => heirs.length === 0);
    const weakened = fatesIn(path).filter((fate) => fate.weakened);
    const problems = [
      ...(gone.length > 0 ? [`tests were removed or disabled: ${names(gone)}`] : []),
      ...(weakened.length > 0 ? [`assertions were lost or weakened in ${names(weakened)}`] : []),
      ...(after !== null && gutted.has(path) ? ["assertions were lost, or are no longer reached"] : []),
    ];
    return problems.length > 0
      ? [{ kind: "rollcall", subject: path, message: `${path}: ${problems.join("; ")}`, paths: [path] }]
      : [];
  });
};
