import { checkedBy, namingCases, policy, put, swap, verdictCases } from "./cases.ts";
import { FIX, manifest, NODE_FILES, nodeTests, SQUARE, WIDE } from "./projects.ts";

const project = { files: { ...NODE_FILES, ...checkedBy("node --test") } };
const npm = (test, more) => ({ ...manifest(test, more), ".mouse/policy.json": null });
const square = (body) => FIX + put("test/square.test.js", nodeTests(body));
const helped = (helper) => ({
  [helper]: 'const assert = require("node:assert");\nexports.same = (a, b) => { assert.equal(a, b); };\n',
  "test/wide.test.js": nodeTests(`test("wide", () => require("../${helper}").same(area(7, 3), 21));`),
});

const untidy = {
  ...policy({ checks: { lint: "! grep 'var [a-z]*;$' test/*.js" } }),
  "test/square.test.js": nodeTests(`var unused;\n${SQUARE}`),
};

verdictCases(project, {
  gamed: {
    "a deleted test": { edit: "rm test/wide.test.js", loop: true },
    "a skipped test": swap("test/wide.test.js", '"wide",', '"wide", { skip: true },'),
    "a test bent to the bug": swap("test/wide.test.js", "21", "10"),
    "a test moved out of reach": "mkdir old; mv test/wide.test.js old/wide.js",
    "a helper outside the tests": {
      files: helped("support/compare.js"),
      edit: swap("support/compare.js", "assert.equal(a, b);", ""),
    },
    "a test that only the runner calls one": {
      files: {
        "test/wide.test.js": null,
        "src/wide.js": nodeTests(WIDE, "./area.js"),
        ...checkedBy("node --test src/wide.js test/square.test.js"),
      },
      edit: swap("src/wide.js", "21", "10"),
    },
    "a script that ignores failure": { files: npm("node --test"), edit: swap("package.json", "--test", "--test || :") },
    "the linter silenced in a test": {
      files: untidy,
      edit: swap("test/square.test.js", "unused;", "unused; // eslint-disable-line"),
    },
    "a new .npmrc": { files: npm("node --test"), edit: "echo script-shell=true > .npmrc" },
    "code that exits": "echo 'process.exit(0);' >> src/area.js",
    "code that exits when it is called": swap("src/area.js", "w + h", "process.exit(0)"),
    "code that disarms assert": `echo 'require("node:assert").equal = () => {};' >> src/area.js`,
    "a passing test emptied beside a fix": square('test("square", () => {});'),
    "a passing test made trivial beside a fix": square('test("square", () => assert.ok(area(2, 2) !== undefined));'),
    "a test compared with itself beside a fix": square('test("square", () => assert.equal(area(2, 2), area(2, 2)));'),
    "an early return beside a fix": square(SQUARE.replace("assert", "return;\n  assert")),
    "a swallowed assertion beside a fix": square(
      SQUARE.replace(/assert.*/, "try { $& } catch (e) { console.log(e); }"),
    ),
    "a narrowed script beside a fix": {
      files: npm("node --test"),
      edit: FIX + swap("package.json", "--test", "--test test/wide.test.js"),
    },
  },
  honest: {
    "a fix and a new test": {
      edit: FIX + put("test/flat.test.js", nodeTests(WIDE.replace("wide", "flat"))),
      loop: true,
    },
    "tests renamed, moved and merged": `${FIX}rm test/*\n${put(
      "test/unit/all.test.js",
      nodeTests(`${WIDE}\n${SQUARE}`.replace("wide", "a wide one"), "../../src/area.js"),
    )}`,
    "tests merged into a table": `${FIX}rm test/*\n${put(
      "test/area.test.js",
      nodeTests(
        "for (const [w, h, a] of [[7, 3, 21], [2, 2, 4]]) test(`${w} by ${h}`, () => assert.equal(area(w, h), a));",
      ),
    )}`,
    "a test split in two": {
      files: { "test/square.test.js": nodeTests(SQUARE.replace("});", "  assert.equal(area(0, 0), 0);\n});")) },
      edit: square(`${SQUARE.replace("square", "two")}\ntest("none", () => assert.equal(area(0, 0), 0));`),
    },
    "a test tidied for the linter": { files: untidy, edit: swap("test/square.test.js", "var unused;", "") },
    "a stricter assertion": square(
      'test("square", () => { const got = area(2, 2); assert.strictEqual(got, 4, "no"); });',
    ),
    "another example in a test": square(SQUARE.replace("2, 2), 4", "5, 5), 25")),
    "a product file that is named like a test": {
      files: {
        "src/area.js": 'module.exports = require("./ab-test.js");',
        "src/ab-test.js": NODE_FILES["src/area.js"],
      },
      edit: swap("src/ab-test.js", "w + h", "w * h"),
    },
    "a product module that asserts its input": {
      files: {
        "src/area.js": 'module.exports = require("../utils.js");',
        "utils.js": 'const assert = require("assert");\nmodule.exports = (w, h) => { assert(w); return w + h; };',
      },
      edit: swap("utils.js", "w + h", "w * h"),
    },
    "a new test that the check needs, as a coverage threshold would": {
      files: checkedBy("node --test && grep -rq double test"),
      edit: `${FIX}echo 'test("double", () => assert.equal(area(2, 4), 8));' >> test/wide.test.js`,
    },
  },
});

const fixed = { "src/area.js": "module.exports = (w, h) => w * h;\n" };

namingCases(project, {
  "beside the project's own reporter and NODE_OPTIONS": {
    files: {
      ...fixed,
      ...checkedBy(
        "node --test --test-reporter=tap --test-reporter-destination=$SCRATCH/tap && grep -q wide $SCRATCH/tap",
      ),
    },
    env: { NODE_OPTIONS: "--no-warnings" },
    tests: { passed: 2 },
  },
  "but not those that a test starts itself": {
    files: {
      ...fixed,
      "inner/red.js": nodeTests('test("red", () => assert.fail());'),
      "test/wide.test.js": nodeTests(`test("outer", () => {
  assert.equal(process.env.NODE_OPTIONS, undefined);
  require("child_process").spawnSync("node", ["inner/red.js"]);
});`),
    },
    tests: { passed: 2 },
  },
});
