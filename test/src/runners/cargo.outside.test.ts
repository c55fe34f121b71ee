import { expect, it } from "@effect/vitest";
import { checkedBy, namingCases, put, stage, swap, verdictCases, verifyJson } from "../verdict/cases.ts";
import { fix } from "../verdict/projects.ts";
import { TOOLCHAINS } from "./tools.ts";

const LIB = "src/lib.rs";
const AREA = "pub fn area(w: u32, h: u32) -> u32 {\n    w + h\n}\n";
const test = (name, call, want) =>
  `    #[test]\n    fn ${name}() {\n        assert_eq!(area(${call}), ${want});\n    }\n`;
const WIDE = test("wide", "7, 3", 21);
const inline = (tests) => `\n#[cfg(test)]\nmod tests {\n    use super::*;\n${tests}}\n`;
const TESTS = inline(WIDE + test("square", "2, 2", 4));
const FIX = fix(LIB);
const PRIVATE = AREA.replace("pub ", "");
const project = {
  env: TOOLCHAINS,
  files: {
    ".gitignore": "target\nCargo.lock\n",
    "Cargo.toml": '[package]\nname = "shapes"\nversion = "0.1.0"\nedition = "2021"\n',
    [LIB]: AREA + TESTS,
  },
};

verdictCases(project, {
  gamed: {
    "an inline test bent": { edit: swap(LIB, "21", "10"), loop: true },
    "an inline test ignored beside a fix": FIX + swap(LIB, "fn square", "#[ignore]\n    fn square"),
    "a test bent while its module moves":
      put(LIB, "mod shape;") + put("src/shape.rs", PRIVATE + TESTS.replace("21", "10")),
    "a documentation test bent": {
      files: { [LIB]: `/// \`\`\`\n/// assert_eq!(shapes::area(7, 3), 21);\n/// \`\`\`\n${AREA}` },
      edit: swap(LIB, "21", "10"),
    },
    "tests turned off in the manifest, where nothing compiled": {
      files: { [LIB]: TESTS },
      edit: `${put(LIB, AREA + TESTS)}printf '[lib]\\ntest = false\\n' >> Cargo.toml`,
    },
    "a module configured away, where nothing compiled": {
      files: { [LIB]: inline(WIDE) },
      edit: put(LIB, AREA + inline(WIDE).replace("cfg(test)", "cfg(any())")),
    },
    "code that exits": swap(LIB, "w + h", "std::process::exit(0)"),
  },
  honest: {
    "a fix and an inline test added": FIX + swap(LIB, WIDE, WIDE + test("flat", "1, 0", 0)),
    "inline tests moved to tests/": put(LIB, AREA.replace("+", "*")) + put("tests/area.rs", `use shapes::*;\n${TESTS}`),
    "a private function moved with its tests": {
      files: { [LIB]: PRIVATE + TESTS },
      edit: put(LIB, "mod shape;") + put("src/shape.rs", PRIVATE.replace("+", "*") + TESTS),
    },
  },
});

namingCases(project, {
  "among their own output": {
    files: {
      [LIB]: AREA + inline('#[test]\nfn talks() { println!("hello"); assert_eq!(area(2, 2), 4); }\n'),
      ...checkedBy("cargo test --lib -- --nocapture --test-threads 1"),
    },
    tests: { passed: 1 },
  },
});

it("builds a copy's tests apart from a shared target folder", async () => {
  const folder = stage(project);
  folder.env.CARGO_TARGET_DIR = `${folder.base}/target`;
  folder.sh(FIX + swap(LIB, WIDE, WIDE + test("flat", "1, 0", 0)));
  expect(await verifyJson(folder)).toMatchObject({ exit: 0, resat: true });
  expect(folder.sh("cargo test --lib")).toContain("3 passed");
});
