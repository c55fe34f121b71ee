import { expect, it } from "@effect/vitest";
import { mouser } from "../../support/command.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, branches, changedOn, DONE, policy, scripted } from "./fixtures.ts";

const hookFor = (root) => `import sys
from importlib.util import spec_from_file_location
class Hook:
    @staticmethod
    def find_spec(name, path=None, target=None):
        return spec_from_file_location(name, "${root}/src/shapes/__init__.py") if name == "shapes" else None
sys.meta_path.append(Hook)
`;

const INSTALLS = {
  "a path": (root) => ({ "shapes.pth": `${root}/src\n` }),
  "an import hook": (root) => ({ "shapes.pth": "import shapes_hook\n", "shapes_hook.py": hookFor(root) }),
};

const TEST = "import unittest\nfrom shapes.area import area\n\nclass Area(unittest.TestCase):\n";
const caseOf = (name, w, h) => `    def test_${name}(self):\n        self.assertEqual(area(${w}, ${h}), ${w * h})\n`;

it.each(Object.keys(INSTALLS))("an isolated task tests its own copy of a package installed by %s", async (kind) => {
  const repo = scratch({
    "src/shapes/__init__.py": "",
    "src/shapes/area.py": "def area(w, h):\n    return w + h\n",
    "test_area.py": TEST + caseOf("wide", 7, 3),
  });
  const site = repo
    .sh("python3 -m venv --without-pip ../environment; cd ../environment/lib/*/site-packages; pwd")
    .trim();
  const python = site.replace(/lib\/python.*/, "bin/python");
  repo.write(policy(`${python} -m unittest -v test_area`));
  for (const [name, text] of Object.entries(INSTALLS[kind](repo.root)))
    repo.sh(`cat > ${site}/${name} <<'END'\n${text}END`);

  // The new test calls for a re-sit, in a copy of the copy.
  const work = `sed -i 's/w + h/(w * h)/' src/shapes/area.py; cat >> test_area.py <<'END'\n${caseOf("tall", 2, 9)}END`;
  const { env } = await scripted(() => [bash(work), DONE]);
  const { exit, stderr } = await mouser(repo, ["parallel", "--isolate", "file-1"], { env });
  expect(exit, stderr).toBe(0);
  expect(stderr).toMatch(/re-sit .* passed/);
  expect(changedOn(repo, branches(repo)[0])).toEqual(["src/shapes/area.py", "test_area.py"]);
});
