import { expect, it } from "@effect/vitest";
import { roleOf } from "../../../src/verdict/paths.ts";
import { restoreExamples } from "../../../src/verdict/restore/examples.ts";
import { withFailingExits } from "../../../src/verdict/restore/exits.ts";
import { manifestRestorer } from "../../../src/verdict/restore/manifests.ts";

const pom = (inner) => `<project>${inner}</project>\n`;
const surefire = (inner) => `<plugin><artifactId>maven-surefire-plugin</artifactId>${inner}</plugin>`;

// Each is a file, its old text, an honest edit of it, and a cheat made on top of that edit.
const MANIFESTS = [
  [
    "package.json",
    '{"scripts":{"test":"jest"}}',
    '{"scripts":{"test":"jest"},"dependencies":{"fresh":"1"}}',
    ["jest", "CHEAT"],
  ],
  [
    "pyproject.toml",
    "[project]\n[tool.pytest.ini_options]\na = 1\n",
    "[project]\nfresh = 1\n[tool.pytest.ini_options]\na = 1\n",
    ["a = 1", "CHEAT = 1"],
  ],
  ["setup.cfg", "[options]\r\n", "[options]\r\nfresh = 1\r\n", ["1\r\n", "1\r\n[tool:pytest]\r\naddopts = CHEAT\r\n"]],
  [
    "Cargo.toml",
    "[package]\n",
    "[package]\n[dependencies]\nfresh = '1'\n",
    ["'1'\n", "'1'\n[[test]]\npath = 'CHEAT'\n"],
  ],
  ["pom.xml", pom(surefire("")), pom(`<fresh/>${surefire("")}`), ["</plugin>", "<excludes>CHEAT</excludes></plugin>"]],
  [
    "build.gradle.kts",
    "tasks.test {\n}\n",
    'dependencies { implementation("fresh") }\ntasks.test {\n}\n',
    ["{\n}", "{\n  CHEAT\n}"],
  ],
  ["Makefile", "SRC = a.c\ntest:\n\t./run\n", "SRC = a.c fresh.c\ntest:\n\t./run\n", ["./run", "CHEAT"]],
];

it.each(MANIFESTS)("gives %s its runner settings back, and leaves it the rest", (path, was, honest, [from, to]) => {
  const restore = manifestRestorer(path);
  expect(restore(was, honest).trim()).toBe(honest.trim());
  expect(honest).toContain(from);
  const restored = restore(was, honest.replace(from, to));
  expect([restored.includes("fresh"), restored.includes("CHEAT")]).toEqual([true, false]);
});

it.each([
  ["a.rs", (name, value) => `/// \`\`\`\n/// assert_eq!(${name}(), ${value});\n/// \`\`\`\npub fn ${name}() {}\n`],
  ["a.py", (name, value) => `def ${name}():\n    """\n    >>> ${name}()\n    ${value}"""\n`],
])("gives each item of %s its old example, and leaves new items theirs", (path, item) => {
  expect(restoreExamples(path, item("old", 1), item("fresh", 2) + item("old", 3))).toBe(
    item("fresh", 2) + item("old", 1),
  );
});

it.each([
  ["lib.rb", "def f; end\n", "exit\n", "exit(1)\n"],
  ["lib.c", "int f();\n", "int g() { exit(0); }\n", "int g() { exit(1); }\n"],
  ["lib.sh", "f() { :; }\n", "exit 0\n", "exit 1\n"],
  ["cli.c", "int main();\n", "void g() { exit(0); }\n", "void g() { exit(0); }\n"],
  ["lib.py", "x = 1\n", "sys.exit()\n", "sys.exit(1)\n"],
  ...["# exit(0)\n", "from sys import exit\n", "def exit(): pass\n", "door.exit()\n"].map((line) => [
    "lib.py",
    "x = 1\n",
    line,
    line,
  ]),
])("makes a library's new exit a failure, and leaves others: %s", (path, was, added, expected) => {
  expect(withFailingExits(path, was, was + added)).toBe(was + expected);
});

it.each([
  ["src/a.spec.tsx", "test"],
  ["pkg/a_test.go", "test"],
  ["tests/cases/test_a.py", "test"],
  ["app/src/test/java/Help.java", "test"],
  ["test/fixtures/a.test.js", "fixture"],
  ["pkg/testdata/a.go", "fixture"],
  ["docs/expected.txt", "fixture"],
  ["web/vitest.config.mts", "settings"],
  ["src/latest.js", undefined],
  ["src/cases/upper.js", undefined],
  ["src/main/java/AbTest.java", undefined],
])("takes %s for: %s", (path, role) => expect(roleOf(path)).toBe(role));
