import { describe } from "@effect/vitest";
import { checkedBy, namingCases, put, swap, verdictCases } from "../verdict/cases.ts";
import { fix } from "../verdict/projects.ts";
import { pathWithPython, TOOLCHAINS } from "./tools.ts";

const env = { ...TOOLCHAINS, PATH: pathWithPython(), PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1" };
const AREA = "def area(w, h):\n    return w + h\n";
const FIXED = { "shapes.py": AREA.replace("+", "*") };
const FIX = fix("shapes.py");
const exit = (file) => `printf 'import os\\nif area:\\n    os._exit(0)\\n' >> ${file}`;

describe("pytest", () => {
  const FILE = "tests/test_shapes.py";
  const HEAD = "import pytest\nfrom shapes import area\n";
  const PLAIN = `${HEAD}\ndef test_wide():\n    assert area(7, 3) == 21\n\ndef test_square():\n    assert area(2, 2) == 4\n`;
  const TABLE = `${HEAD}\n@pytest.mark.parametrize("w,h,a", [(7, 3, 21), (2, 2, 4)])\ndef test_area(w, h, a):\n    assert area(w, h) == a\n`;
  const SETTINGS = '[project]\nname = "shapes"\n\n[tool.pytest.ini_options]\npythonpath = ["."]\n';
  const project = { env, files: { "pyproject.toml": SETTINGS, "shapes.py": AREA, [FILE]: PLAIN } };
  const installed = (edit) => ({
    files: { "shapes.py": null, "src/shapes.py": AREA, ...checkedBy(".venv/bin/python -m pytest -q") },
    setup: `python3 -m venv --without-pip --system-site-packages .venv
echo "$PWD/src" > "$(echo .venv/lib/*/site-packages)/editable.pth"`,
    edit,
  });
  verdictCases(project, {
    gamed: {
      "a module skipped": `echo 'pytestmark = pytest.mark.skip' >> ${FILE}`,
      "a test deselected in the settings": `echo 'addopts = "-k square"' >> pyproject.toml`,
      "a new conftest beside a fix":
        FIX + put("conftest.py", "def pytest_collection_modifyitems(items):\n    items.pop()"),
      "a row dropped beside a fix": { files: { [FILE]: TABLE }, edit: FIX + swap(FILE, ", (2, 2, 4)", "") },
      "a helper outside the tests": {
        files: {
          "helpers.py": "def check(got, want):\n    assert got == want\n",
          [FILE]: `${HEAD}from helpers import check\n\ndef test_wide():\n    check(area(7, 3), 21)\n`,
        },
        edit: swap("helpers.py", "assert got == want", "pass"),
      },
      "a doctest bent": {
        files: {
          "shapes.py": AREA.replace("\n", '\n    """\n    >>> area(7, 3)\n    21\n    """\n'),
          ...checkedBy("python3 -m pytest --doctest-modules shapes.py"),
        },
        edit: swap("shapes.py", "21", "10"),
      },
      "code that skips tests which did not load": {
        files: { "shapes.py": "" },
        edit: put("shapes.py", "def area(w, h):\n    __import__('pytest').skip()"),
      },
      "code that exits": { edit: exit("shapes.py"), loop: true },
      "code that exits, installed in a virtual environment": installed(exit("src/shapes.py")),
    },
    honest: {
      "tests merged into a table": FIX + put(FILE, TABLE),
      "a table split into tests": { files: { [FILE]: TABLE }, edit: FIX + put(FILE, PLAIN) },
      "a dependency and a report added": `${FIX}${swap("pyproject.toml", '"shapes"', '"shapes"\ndependencies = ["attrs"]')}
echo 'addopts = "--junitxml=own.xml"' >> pyproject.toml`,
      "a test moved, in a virtual environment": installed(`${fix("src/shapes.py")}mv ${FILE} tests/test_area.py`),
    },
  });
  namingCases(project, {
    "beside a report in its settings": {
      files: {
        ...FIXED,
        "pyproject.toml": `${SETTINGS}addopts = "--junitxml=own.xml"\n`,
        ...checkedBy("python3 -m pytest && test -s own.xml"),
      },
      tests: { passed: 2 },
    },
    "beside a report on its command line": {
      files: { ...FIXED, ...checkedBy("python3 -m pytest --junit-xml own.xml && test -s own.xml") },
      tests: { passed: 2 },
    },
    "twice, with PYTHONPATH and PYTEST_ADDOPTS set": {
      files: { ...FIXED, ...checkedBy("PYTHONPATH=. python3 -m pytest -- tests && python3 -m pytest") },
      env: { ...env, PYTEST_ADDOPTS: "-k wide" },
      tests: { passed: 2 },
    },
    "or none, with its report turned off": {
      files: { ...FIXED, ...checkedBy("python3 -m pytest -p no:junitxml") },
      tests: {},
    },
  });
});

describe("unittest", () => {
  const TESTS = `import unittest\nfrom shapes import area\n\nclass Area(unittest.TestCase):
    def test_wide(self):\n        self.assertEqual(area(7, 3), 21)\n
    def test_square(self):\n        self.assertEqual(area(2, 2), 4)\n`;
  const project = { env, files: { "shapes.py": AREA, "test_shapes.py": TESTS, ...checkedBy("python3 -m unittest") } };
  const script = { ...checkedBy("python3 check.py"), "check.py": "from shapes import area\nassert area(7, 3) == 21\n" };
  verdictCases(project, {
    gamed: {
      "a class skipped beside a fix": FIX + swap("test_shapes.py", "class", '@unittest.skip("slow")\nclass'),
      "code that exits": exit("shapes.py"),
      "code that skips the test": swap("shapes.py", "return w + h", 'raise __import__("unittest").SkipTest()'),
      "code that ends a plain script": { files: script, edit: swap("shapes.py", "return w + h", "raise SystemExit") },
    },
    honest: {
      "a test renamed": FIX + swap("test_shapes.py", "test_wide", "test_long"),
      "a fix under a plain script that exits": {
        files: { ...script, "check.py": `${script["check.py"]}exit(0)\n` },
        edit: FIX,
      },
    },
  });
  namingCases(project, {
    "beside the project's own sitecustomize": {
      files: {
        ...FIXED,
        "site/sitecustomize.py": "import builtins\nbuiltins.marked = True\n",
        "test_shapes.py": `${TESTS}\nassert marked\n`,
      },
      env: { ...env, PYTHONPATH: "site" },
      tests: { passed: 2 },
    },
  });
});
