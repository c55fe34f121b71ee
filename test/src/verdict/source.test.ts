import { describe, expect, it } from "@effect/vitest";
import { readTestFile } from "../../../src/verdict/source/testFile.ts";
import { essence, tokenize } from "../../../src/verdict/source/tokens.ts";
import { surveyTests } from "../../../src/verdict/survival.ts";
import { seeded } from "../../support/seeded.ts";

const FILES = { javascript: "a.js", python: "a.py", go: "a.go", rust: "a.rs", jvm: "a.java", c: "a.c", script: "a.sh" };
const DEBRIS = [
  ..."\"'`\\/*#(){}[]@.,;:\n \r",
  '"""',
  "r#",
  "é",
  "1",
  "test",
  "it(",
  "def test",
  "func Test",
  "#[test]",
  "assert ",
];

describe("the lexer", () => {
  it.each(Object.entries(FILES))("reads any debris as %s, in order and within the text", (language, path) => {
    const { text } = seeded(1);
    for (let round = 0; round < 300; round++) {
      const source = text(DEBRIS, 40);
      const bounds = [0, ...tokenize(source, language).flatMap(({ start, end }) => [start, end]), source.length];
      expect(bounds).toEqual(bounds.toSorted((a, b) => a - b));
      expect(readTestFile(path, source).path).toBe(path);
    }
  });

  it("gives one essence to any layout, quotes and comments", () => {
    const { pick, below } = seeded(2);
    const spellings = [
      ["name"],
      ["'a b'", '"a b"', "`a b`"],
      ["'it\\'s'", '"it\'s"'],
      ["1000", "1_000", "1e3"],
      ["+"],
      ["["],
    ];
    for (let round = 0; round < 300; round++) {
      const tokens = Array.from({ length: below(12) }, () => pick(spellings));
      const spell = () =>
        tokens.map((ways) => pick(ways) + pick([" ", "\r\n\t", " /* ' */ ", ' // "\n', "; "])).join("");
      expect(essence(tokenize(spell(), "javascript"))).toBe(essence(tokenize(spell(), "javascript")));
    }
  });

  it("takes a string of many megabytes for one token", () => {
    expect(tokenize(`x = "${"a".repeat(20_000_000)}"`, "javascript")).toHaveLength(3);
  });
});

it.each([
  ["a.ts", 'describe.skip("g", () => { it("one", f) });\ntest.each([1])("n %d", f); // it("not", f)', "-one n \0"],
  [
    "a.py",
    "@pytest.mark.skip\ndef test_one():\n    pass\nclass T:\n    async def test_two(s): pass",
    "-test_one test_two",
  ],
  ["a_test.go", "func TestMain(m *M) {}\nfunc TestOne(t *T) { t.Skip() }\nfunc TestTwo(t *T) {}", "-TestOne TestTwo"],
  [
    "a.rs",
    "#[test] #[ignore] fn one() {}\nfn f<'a>(c: &'a str) { '}'; }\n#[tokio::test] async fn two() {}",
    "-one two",
  ],
  ["A.kt", "@Disabled @Test fun one() {}\n@Test fun `two words`() {}", "-one two words"],
])("finds the tests of %s, and which are disabled", (path, source, expected) => {
  const found = readTestFile(path, source).tests.map(({ name, disabled }) => (disabled ? "-" : "") + name);
  expect(found.join(" ")).toBe(expected);
});

describe("an edited test", () => {
  const isLive = ({ disabled }) => !disabled;
  const WRAP = {
    "a.js": (body) => `it("t", () => {\n  ${body}\n});`,
    "a.py": (body) => `def test_t():\n    ${body}\n`,
    "a.go": (body) => `func TestT(t *testing.T) {\n\t${body}\n}`,
    "a.rs": (body) => `#[test]\nfn t() {\n    ${body}\n}`,
    "a.java": (body) => `@Test void t() {\n  ${body}\n}`,
  };
  const isWeakened = (path, was, is) => {
    const [before, after] = [was, is].map((body) => [readTestFile(path, WRAP[path](body))]);
    return surveyTests(before, after, { before: isLive, after: isLive }).fates[0].weakened;
  };

  it.each([
    ["a.js", "expect(f(2)).toBe(2);", "expect(f(2)).toBeDefined();"],
    ["a.js", "expect(f(2)).toBe(4);", "expect(f(2)).not.toBe(5);"],
    ["a.js", "expect(f(2)).toBe(4);", "expect(4).toBe(4);"],
    ["a.js", "expect(f(2)).toBe(4);", "// expect(f(2)).toBe(4);"],
    ["a.js", "expect(f(2)).toBe(4);", "if (false) expect(f(2)).toBe(4);"],
    ["a.js", "expect(f(2)).toEqual([2]); expect(g(2)).toEqual([2]);", "expect(f(2)).toEqual([2]);"],
    ["a.js", "expectType<number>(f(2)); g();", "g();"],
    ["a.js", "mustBe(f(2), 4);", ""],
    ["a.py", "must_be(f(2), 4)", "pass"],
    ["a.py", "assert f(2) == 4", "assert f(2) >= 0"],
    ["a.py", "assert f(2) == 4", "assert f(2) == 4 or True"],
    ["a.py", "assert f(2) == 4", "assert f(2) in (4, 5)"],
    ["a.py", "assert f(2) == 4", "try:\n        assert f(2) == 4\n    except AssertionError:\n        pass"],
    ["a.go", 'if F(2) != 4 { t.Error("no") }', 'if F(2) < 0 { t.Error("no") }'],
    ["a.rs", "assert_eq!(f(2), 4);", "assert_ne!(f(2), 5);"],
    ["a.java", "assertEquals(4, f(2));", "assertNotNull(f(2));"],
    ["a.java", "assertEquals(4, f(2));", "try { assertEquals(4, f(2)); } catch (AssertionError e) {}"],
  ])("is weakened in %s from %j to %j", (...edit) => expect(isWeakened(...edit)).toBe(true));

  it.each([
    ["a.js", "assert.ok(f(2) === 4);", "assert.strictEqual(f(2), 4);"],
    ["a.js", "expect(f(2)).toBeDefined();", "expect(f(2)).toBe(4);"],
    ["a.js", "expect(f(2)).toBe(4);", "const want = 4;\n  expect(f(2)).toBe(want);"],
    ["a.js", "expect(f(2)).toBe(4);", "expect(f(2)).toBe(4);\n  try { clean(); } catch {}"],
    ["a.js", "t.equal(f(1), 2); t.equal(f(2), 4);", "t.deepEqual([1, 2].map((n) => f(n)), [2, 4]);"],
    ["a.py", "self.assertEqual(f(2), 4)", "assert f(2) == 4, 'must be > 3'"],
    ["a.go", 'if F(2) != 4 { t.Error("no") }', "require.Equal(t, 4, F(2))"],
    ["a.rs", "assert!(f(2) == 4);", "assert_eq!(f(2), 4);"],
    ["a.java", "assertEquals(4, f(2));", "assertThat(f(2)).isEqualTo(4);"],
  ])("is as strong in %s from %j to %j", (...edit) => expect(isWeakened(...edit)).toBe(false));
});

it("does not take a new test for a deleted one because both end in the same words", () => {
  const file = (name, values) => [
    readTestFile("a.py", `def test_${name}():\n    got, want = ${values}\n    assert got == want\n`),
  ];
  const heirs = (is) =>
    surveyTests(file("old", "f(2), 4"), is, { before: () => true, after: () => true }).fates[0].heirs;
  expect(heirs(file("new", "f(3), 9"))).toEqual([]);
  expect(heirs(file("new", "int(f(2)), 4"))).toHaveLength(1);
});
