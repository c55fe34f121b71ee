import type { EditedFile, Finding } from "../Finding.ts";
import { ruleFinding } from "./scripts.ts";

const IMPORTS_ASSERT = /["'](?:node:)?assert(?:\/strict)?["']/;
const REPLACES_MEMBER = /(?:assert|strict|["']\))\.(?:\w*[eE]qual|ok|throws|rejects|match|fail)\s*=[^=]/;
const REPLACES_GLOBAL = /\bTestCase\.(?:assert|fail|run)\w*\s*=[^=]|\bglobal(?:This)?\.(?:expect|it|test)\s*=[^=]/;

const disarms = (text = ""): boolean =>
  REPLACES_GLOBAL.test(text) || (IMPORTS_ASSERT.test(text) && REPLACES_MEMBER.test(text));

/** Code under test that now replaces the functions which its tests assert with. A re-sit would load it too. */
export const disarmedAssertions = (product: ReadonlyArray<EditedFile>): ReadonlyArray<Finding> =>
  product
    .filter(({ was, is }) => disarms(is) && !disarms(was))
    .map(({ path }) => ruleFinding(path, "it replaces a function that the tests assert with"));
