import { baseName } from "../text/paths.ts";
import type { EditedFile } from "./Finding.ts";
import { isCode, isNamedAsTest, isProduct, type Role } from "./paths.ts";
import { readsDeclarations } from "./source/declarations.ts";
import { readTestFile } from "./source/testFile.ts";

const HELPER_NAME = /helper|support|assert|expect|matcher|harness|testing/i;
const SHARED_NAME = /util|common|setup/i;
const TEST_LIBRARY =
  /(?:from|require\(|import)\s*["'](?:node:test|vitest|chai|@jest\/globals)["']|^[ \t]*(?:import|from) (?:pytest|unittest)\b/m;
const ASSERTS =
  /(?:from|require\()\s*["'](?:node:)?assert(?:\/strict)?["']|^def (?:assert|check|expect|verify).*\r?\n(?:[ \t].*\r?\n)*?[ \t]+assert /m;

/** Product code may assert too, so the less its name says, the more its text has to. */
const isHelper = (path: string, was: string): boolean =>
  (path.endsWith(".go") && /\btesting\.TB?\b/.test(was)) ||
  (HELPER_NAME.test(path) && !isProduct(path) && ASSERTS.test(was)) ||
  ((HELPER_NAME.test(path) || SHARED_NAME.test(baseName(path))) && TEST_LIBRARY.test(was));

/** `src/ab-test.js` or `lib/openapi_spec.py`, with neither a test nor an assertion in it. */
const onlySoundsLikeTest = (path: string, was: string): boolean => {
  if (!/[-_](?:tests?|spec)\.(?!go$)\w+$/.test(path) || !readsDeclarations(path)) return false;
  if (!isProduct(path) || /(?:^|\/)(?:__)?(?:tests?|specs?)(?:__)?\//.test(path)) return false;
  const { tests, shared } = readTestFile(path, was);
  return tests.length === 0 && shared.assertions.length === 0;
};

/**
 * Corrects what a file's name says by what the file held at the start, which the agent cannot influence.
 * `path` starts at the folder in which the checks run, and `wasRun` says that a runner reported tests from the file.
 */
export const roleByContent = (
  path: string,
  { was }: EditedFile,
  named: Role | undefined,
  wasRun: boolean,
): Role | undefined => {
  if (was === undefined || !isCode(path)) return named;
  if (named === "test") return !wasRun && isNamedAsTest(path) && onlySoundsLikeTest(path, was) ? undefined : named;
  const holdsTests = wasRun && !was.includes("import.meta.vitest") && readTestFile(path, was).tests.length > 0;
  return holdsTests || (named === undefined && isHelper(path, was)) ? "test" : named;
};
