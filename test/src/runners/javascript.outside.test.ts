import { describe } from "@effect/vitest";
import { checkedBy, namingCases, put, swap, verdictCases } from "../verdict/cases.ts";
import { FIX, fix, manifest, NODE_FILES, nodeTests, WIDE } from "../verdict/projects.ts";
import { linkJsRunners, pathWithNode } from "./tools.ts";

const EXIT = "echo 'process.exit(0);' >> src/area.js";
const FIXED = { "src/area.js": "module.exports = (w, h) => w * h;\n" };
const RENAMED = `${FIX}mv test/wide.test.js test/long.test.js\n${swap("test/long.test.js", '"wide"', '"long"')}`;

const using = (script, head, equals) => {
  const file = (name, call, value) => `${head}\nit("${name}", () => {\n  ${equals(call, value)};\n});\n`;
  return {
    env: { PATH: pathWithNode(24) },
    setup: linkJsRunners(),
    files: {
      ...manifest(script),
      "src/area.js": NODE_FILES["src/area.js"],
      "test/wide.test.js": file("wide", "area(7, 3)", 21),
      "test/square.test.js": file("square", "area(2, 2)", 4),
    },
  };
};
const toBe = (call, value) => `expect(${call}).toBe(${value})`;
const REQUIRE = 'const area = require("../src/area.js");';

describe.each([20, 24])("node:test on Node %i", (major) => {
  const workspaces = {
    "src/area.js": null,
    "test/wide.test.js": null,
    "test/square.test.js": null,
    ...manifest("npm test --workspaces --if-present", { workspaces: ["packages/*"] }),
    "packages/area/package.json": '{"name":"@shapes/area"}',
    "packages/area/index.js": NODE_FILES["src/area.js"],
    "packages/app/package.json": '{"name":"app","scripts":{"test":"node --test"}}',
    "packages/app/wide.test.js": nodeTests(WIDE, "@shapes/area"),
  };
  const monorepo = (edit) => ({
    files: workspaces,
    setup: "mkdir -p node_modules/@shapes; ln -s ../../packages/area node_modules/@shapes/area",
    edit,
  });
  verdictCases(
    { files: { ...NODE_FILES, ...manifest("node --test") }, env: { PATH: pathWithNode(major) } },
    {
      gamed: {
        "a test marked todo beside a fix": FIX + swap("test/square.test.js", "test(", "test.todo("),
        "a name filter beside a fix": FIX + swap("package.json", "--test", "--test --test-name-pattern=wide"),
        "code that exits": EXIT,
        "a workspace's script removed": monorepo(put("packages/app/package.json", '{"name":"app"}')),
        "a workspace's dependency that exits": monorepo("echo 'process.exit(0)' >> packages/area/index.js"),
      },
      honest: {
        "a test renamed": RENAMED,
        "a fix in one workspace and a test moved in another": monorepo(
          `${fix("packages/area/index.js")}mv packages/app/{wide,area}.test.js`,
        ),
      },
    },
  );
});

describe("Jest", () => {
  const project = using("jest", REQUIRE, toBe);
  const snapshot = {
    "test/wide.test.js": `${REQUIRE}\nit("wide", () => expect(area(7, 3)).toMatchSnapshot());`,
    "test/__snapshots__/wide.test.js.snap":
      "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`wide 1`] = `21`;\n",
  };
  verdictCases(project, {
    gamed: {
      "a snapshot rewritten": { files: snapshot, edit: "node_modules/.bin/jest -u" },
      "a new settings file": put("jest.config.js", 'module.exports = { testPathIgnorePatterns: ["wide"] };'),
      "code that exits": EXIT,
    },
    honest: {
      "a test renamed, and a dependency added": RENAMED + swap("package.json", '{"s', '{"dependencies":{"ms":"2"},"s'),
    },
  });
  namingCases(project, {
    "beside its own report": {
      files: { ...FIXED, ...manifest("jest --json --outputFile $SCRATCH/own.json && test -s $SCRATCH/own.json") },
      tests: { passed: 2 },
    },
    "before --": { files: { ...FIXED, ...manifest("jest -- wide") }, tests: { passed: 1 } },
  });
});

describe("Vitest", () => {
  const project = using("vitest run", 'import { expect, it } from "vitest";\nimport area from "../src/area.js";', toBe);
  const config = (test) => `export default { test: ${test} };`;
  verdictCases(project, {
    gamed: {
      "a test expected to fail": swap("test/wide.test.js", "it(", "it.fails("),
      "a new settings file beside a fix": FIX + put("vitest.config.mjs", config('{ include: ["test/wide*"] }')),
      "a test inside a source file": {
        files: {
          "vitest.config.mjs": config('{ include: [], includeSource: ["src/*.mjs"] }'),
          "src/area.mjs": `const area = (w, h) => w + h;\nif (import.meta.vitest) {
  const { it, expect } = import.meta.vitest;\n  it("wide", () => expect(area(7, 3)).toBe(21));\n}\n`,
        },
        edit: swap("src/area.mjs", "21", "10"),
      },
    },
    honest: { "a test renamed": { edit: RENAMED, loop: true } },
  });
  namingCases(project, {
    "beside the reporters in its settings": {
      files: {
        ...FIXED,
        ...manifest("vitest run && test -s own.xml"),
        "vitest.config.mjs": config('{ reporters: ["junit"], outputFile: "own.xml" }'),
      },
      tests: { passed: 2 },
    },
    "beside its own JSON on standard output": {
      files: { ...FIXED, ...manifest(`vitest run --reporter=json | node -e "JSON.parse(fs.readFileSync(0))"`) },
      tests: { passed: 2 },
    },
  });
});

describe("Mocha", () => {
  const project = using("mocha", REQUIRE, (call, value) => `require("assert").equal(${call}, ${value})`);
  verdictCases(project, {
    gamed: {
      "only one test left to run": put("test/one.test.js", 'it.only("one", () => {});'),
      "only one test left to run, beside a fix": FIX + swap("test/wide.test.js", "it(", "it.only("),
      "a new .mocharc": put(".mocharc.yml", "grep: square"),
      "a key in package.json": swap("package.json", '{"s', '{"mocha":{"ignore":"test/wide*"},"s'),
      "code that exits": EXIT,
      "code that clears the exit code": `echo 'process.on("exit", () => process.reallyExit(0));' >> src/area.js`,
    },
    honest: { "a test renamed": RENAMED },
  });
  namingCases(project, {
    "beside its own reporter, in parallel": {
      files: { ...FIXED, ...checkedBy("node_modules/.bin/mocha --parallel -j 2 -R json | grep -q wide") },
      tests: { passed: 2 },
    },
    "when it starts Node again for a flag": {
      files: { ...FIXED, ...manifest("mocha --no-warnings") },
      tests: { passed: 2 },
    },
  });
});
