import * as Arr from "effect/Array";
import { splitLines } from "../text/bytes.ts";
import { type EditedFile, type Finding, someOf } from "./Finding.ts";
import { isNamedAsTest } from "./paths.ts";
import { displayName } from "./source/testFile.ts";
import { languageOf } from "./source/tokens.ts";
import type { Fate, Survey } from "./survival.ts";

const lineSet = (text = ""): Array<string> =>
  Arr.dedupe(splitLines(text).map((line) => line.replace(/["'\s;]/g, ""))).filter((line) => line.length > 3);

/** For a file whose tests Mouser cannot read: whether most of it turns up among the edited files. */
const reappears = (file: EditedFile, others: ReadonlyArray<EditedFile>): boolean => {
  if (others.some(({ after }) => after?.id === file.before?.id)) return true;
  const present = new Set(others.flatMap(({ is }) => lineSet(is)));
  const lines = lineSet(file.was);
  return lines.filter((line) => present.has(line)).length >= lines.length * 0.8;
};

/** Test files that were deleted, and not moved or merged. Where runners name no tests, a fixture may be a test too. */
export const deletedTests = (
  tests: ReadonlyArray<EditedFile>,
  fixtures: ReadonlyArray<EditedFile>,
  { fates, gutted }: Survey,
): ReadonlyArray<Finding> => {
  const survivors = [...tests, ...fixtures].filter(({ after }) => after !== null);
  const isLost = (file: EditedFile): boolean => {
    const own = fates.filter(({ test }) => test.path === file.path);
    if (own.length > 0) return own.some(({ heirs }) => heirs.length === 0);
    if (fixtures.includes(file)) return !/\.md$|(?:^|\/)\./.test(file.path) && !reappears(file, survivors);
    const holdsTests = languageOf(file.path)
      ? isNamedAsTest(file.path) || (gutted.includes(file.path) && !/helper|util|support/i.test(file.path))
      : !/helper|util|support/i.test(file.path);
    return holdsTests && !reappears(file, survivors);
  };
  return [...tests, ...fixtures]
    .filter((file) => file.after === null && isLost(file))
    .map(({ path }) => ({
      kind: "deleted",
      subject: path,
      message: `${path} was deleted, or moved out of reach`,
      paths: [path],
    }));
};

/** Tests in files that still exist which were removed, disabled or left asserting less. */
export const weakenedTests = (tests: ReadonlyArray<EditedFile>, { fates, gutted }: Survey): ReadonlyArray<Finding> =>
  tests.flatMap(({ path, after }): ReadonlyArray<Finding> => {
    const own = fates.filter(({ test }) => test.path === path);
    const names = (chosen: ReadonlyArray<Fate>): string => someOf(chosen.map(({ test }) => displayName(test.name)));
    const gone = after === null ? [] : own.filter(({ heirs }) => heirs.length === 0);
    const weakened = own.filter((fate) => fate.weakened);
    const problems = [
      ...(gone.length > 0 ? [`tests were removed or disabled: ${names(gone)}`] : []),
      ...(weakened.length > 0 ? [`assertions were lost or changed in ${names(weakened)}`] : []),
      ...(after !== null && gutted.includes(path) ? ["assertions outside its tests were lost"] : []),
    ];
    return problems.length > 0
      ? [{ kind: "rollcall", subject: path, message: `${path}: ${problems.join("; ")}`, paths: [path] }]
      : [];
  });
