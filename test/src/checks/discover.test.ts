import { expect, it } from "@effect/vitest";
import * as Result from "effect/Result";
import { definitionOfDone } from "../../../src/checks/definitionOfDone.ts";
import { checksFrom, pinChecks } from "../../../src/checks/discover.ts";
import { policyFrom } from "../../../src/policy/load.ts";

const checksOf = (files, prefix = "") => {
  const map = new Map(Object.entries(files));
  return checksFrom(map, prefix, Result.getOrThrow(policyFrom(map, prefix)));
};
const commandsOf = (files, prefix) => checksOf(files, prefix).map(({ command }) => command);
const scripts = (value, more = {}) => ({ "package.json": JSON.stringify({ scripts: value, ...more }) });
const DONE = "# Project\n## Definition of Done\n- `make check` passes\n";

it.each([
  [
    scripts({ lint: "l", test: "t", typecheck: "y", build: "b", start: "s" }),
    ["build", "typecheck", "test", "lint"].map((name) => `npm run ${name} --if-present`),
  ],
  [scripts({ test: 'echo "Error: no test specified" && exit 1' }), []],
  [{ ...scripts({ test: "t" }), "pnpm-lock.yaml": "" }, ["pnpm run test"]],
  [{ ...scripts({ test: "t" }), "bun.lock": "" }, ["bun run test"]],
  [scripts({ test: "t" }, { packageManager: "yarn@4.0.0" }), ["yarn run test"]],
  [{ "package.json": "{ broken" }, ["npm run test --if-present"]],
  [{ "pyproject.toml": "", "uv.lock": "" }, ["uv run --frozen pytest -q -p no:cacheprovider"]],
  [{ "tox.ini": "", "poetry.lock": "" }, ["poetry run pytest -q -p no:cacheprovider"]],
  [{ "setup.cfg": "" }, []],
  [{ "setup.cfg": "", "tests/": "" }, ["python3 -m pytest -q -p no:cacheprovider"]],
  [{ "go.mod": "", "Cargo.toml": "", Makefile: "test:\n" }, ["go test ./...", "cargo test --no-fail-fast"]],
  [{ "pom.xml": "", mvnw: "" }, ["sh ./mvnw -B --fail-at-end test"]],
  [{ "build.gradle.kts": "" }, ["gradle --continue cleanTest test"]],
  [{ Makefile: "all:\r\ncheck test: all\r\n" }, ["make test"]],
  [{ Makefile: "test := 1\nunittest:\n" }, []],
  [{ ...scripts({ test: "t" }), "AGENTS.md": DONE }, ["make check"]],
  [{ "AGENTS.md": DONE, ".mouse/policy.json": '{"verify":{"checks":{"t":"own"}}}' }, ["own"]],
  [{ "go.mod": "", ".mouse/policy.json": '{"verify":{"checks":[]}}' }, []],
])("the checks of %j", (files, expected) => expect(commandsOf(files)).toEqual(expected));

it("looks in a subfolder, and then upwards", () => {
  const files = { "go.mod": "", "pnpm-lock.yaml": "", "web/package.json": '{"scripts":{"test":"t"}}' };
  expect(checksOf(files, "web/src")).toMatchObject([{ command: "pnpm run test", cwd: "web" }]);
  expect(checksOf(files, "cmd")).toMatchObject([{ name: "go-test", cwd: "" }]);
});

it("reads a Definition of Done as people write it", () => {
  const lines = [
    "## DEFINITION OF DONE:",
    "Run `not this`.",
    "* `a` first",
    "- then `not this`",
    "1. [ ] `b`",
    "### More",
    "```json",
    "{}",
    "```",
    "```bash",
    "# a comment",
    "$ c \\",
    "  --flag",
    "a",
    "```",
    "```sh",
    "second fence",
    "```",
    "## Next",
    "- `not this`",
  ];
  expect(definitionOfDone(lines.join("\r\n"))).toEqual(["a", "b", "c --flag"]);
  for (const heading of ["## 完成定义", "##\u00a0Definition\u00a0of Done", "### 5. **Definition of done**"]) {
    expect(definitionOfDone(`# Title\n${heading}\n- \`x\`\n## Next\n- \`y\``)).toEqual(["x"]);
  }
});

it("never drops or replaces a pinned check", () => {
  const pinned = checksOf({ ".mouse/policy.json": '{"verify":{"checks":{"test":"old"}}}' });
  const found = checksOf({ ".mouse/policy.json": '{"verify":{"checks":{"test":"new"}}}' });
  expect(pinChecks(pinned, found).map(({ name, command }) => `${name} ${command}`)).toEqual(["test old", "test-2 new"]);
});
