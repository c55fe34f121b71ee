import { expect, it } from "@effect/vitest";
import { cargoTest } from "../../../src/runners/cargoTest.ts";
import { goTest } from "../../../src/runners/goTest.ts";
import { jest } from "../../../src/runners/jest.ts";
import { jvm } from "../../../src/runners/jvm.ts";
import { pytest } from "../../../src/runners/pytest.ts";

const brief = (results) => results.map(({ suite, name, status }) => `${suite}|${name}|${status}`);

const printed = (runner, ...lines) => {
  const reader = runner.output();
  for (const line of lines) reader.line(line);
  return brief(reader.results());
};

const xml = (cases) => `<?xml version="1.0"?>\n<testsuite>${cases}</testsuite>`;

it("reads go test's subtests as cases, and a package that did not build as unloaded", () => {
  const lines = [
    "--- FAIL: TestA (0.00s)",
    "    --- SKIP: TestA/b (0.00s)",
    "FAIL",
    "FAIL\tm/a\t0.1s",
    "FAIL\tm/b [build failed]",
  ];
  expect(printed(goTest, ...lines)).toEqual([
    "package:m/a|TestA|failed",
    "package:m/a|TestA|skipped",
    "package:m/a||loaded",
    "package:m/b||unloaded",
  ]);
});

it("reads libtest's verdicts past a test's own output, and notices a run that never ends", () => {
  const lines = ["running 3 tests", "test m::a ... hello", "FAILED", "test src/lib.rs - b (line 4) ... ignored, slow"];
  expect(printed(cargoTest, ...lines)).toEqual(["|a|failed", "|src/lib.rs - b|skipped", "||unloaded"]);
});

it("reads JUnit documents that follow one another, past one that is cut short", () => {
  const text = [
    xml('<testcase classname="A" name="adds(int)[1]"><system-out><![CDATA[<?xml ]]></system-out></testcase>'),
    xml("<testcase").slice(0, -5),
    xml('<testcase classname="B" name="initializationError"><error/></testcase>'),
  ];
  expect(brief(jvm.report.parse(text.join("")))).toEqual(["class:A|adds|passed", "class:B||unloaded"]);
});

it("keeps pytest's collection errors off the roll", () => {
  const text = xml(`<testcase file="a.py" name="a"><error message="collection failure"/></testcase>
<testcase file="b.py" name="test_b[1-2]"><skipped/></testcase>`);
  expect(brief(pytest.report.parse(text))).toEqual(["a.py||unloaded", "b.py|test_b|skipped"]);
});

it("reads nothing from a Jest report that is not one", () => {
  expect(jest.report.parse('{"testResults":[{"name":1')).toEqual([]);
});
