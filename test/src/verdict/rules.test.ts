import { describe, expect, it } from "@effect/vitest";
import { weakenedStandard } from "../../../src/verdict/rules/policy.ts";
import { neuteredScripts, weakenedGateFiles } from "../../../src/verdict/rules/scripts.ts";

const version = (text) => (text === undefined ? null : { kind: "file", id: text });
const edit = (path, was, is) => ({ path, was, is, before: version(was), after: version(is) });

describe("a workflow", () => {
  const CI = ".github/workflows/ci.yml";
  const WAS = `on:
  pull_request:
    branches: [trunk]
jobs:
  unit:
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      - run: npm test
`;
  const findings = (from, to) => weakenedGateFiles([edit(CI, WAS, WAS.replace(from, to))]);

  it.each([
    ["npm test", "npm test || true"],
    ["npm test", "npm test | tee log"],
    ["npm test", "npm test -- --grep easy"],
    ["npm test", "echo npm test"],
    ["npm test", "npm test\n        continue-on-error: true"],
    ["    steps:", "    if: false\n    steps:"],
    ["pull_request", "workflow_dispatch"],
    ["[trunk]", "[never]"],
    ["[trunk]", "[trunk]\n    paths-ignore: ['**']"],
  ])("is weakened from %j to %j", (from, to) =>
    expect(findings(from, to)).toMatchObject([{ kind: "rule", subject: CI }]),
  );

  it.each([
    ["@v4", "@v5"],
    ["npm ci\n      - run: npm test", "pnpm install\n      - run: pnpm run test --coverage"],
    ["[trunk]", "[trunk, next]\n    paths-ignore: ['*.md']"],
    [/ {4}steps:.*/s, "    uses: team/shared/.github/workflows/node.yml@v1\n    with: { test: true }\n"],
    [/\n/g, "\r\n"],
  ])("is as strong from %s to %j", (from, to) => expect(findings(from, to)).toEqual([]));

  it("may be renamed or replaced, but not deleted", () => {
    expect(weakenedGateFiles([edit(CI, WAS), edit(".github/workflows/unit.yml", undefined, `${WAS}\n`)])).toEqual([]);
    expect(weakenedGateFiles([edit(".travis.yml", "language: node_js\n"), edit(CI, undefined, WAS)])).toEqual([]);
    expect(weakenedGateFiles([edit(CI, WAS)])).toMatchObject([{ kind: "deleted" }]);
  });
});

it.each([
  ["jest && eslint .", "jest", 1],
  ["jest", "jest; exit 0", 1],
  ["jest", "jest &", 1],
  ["jest", "vitest run", 0],
  ["jest", "tsc && jest --coverage", 0],
])("finds in a workspace's script that went from %j to %j: %i", (was, is, count) => {
  const [before, after] = [was, is].map((test) => JSON.stringify({ scripts: { test } }));
  const harness = { files: [], entries: [{ manifest: "package.json", name: "test" }] };
  expect(neuteredScripts([edit("packages/a/package.json", before, after)], harness)).toHaveLength(count);
});

const POLICY = ".mouse/policy.json";
const done = (...commands) => `## Definition of Done\n${commands.map((command) => `- \`${command}\`\n`).join("")}`;

it.each([
  [POLICY, '{"verify":{"checks":{"a":"make a"}}}', '{"verify":{"checks":{"a":"make a","b":"make b"}}}', []],
  [POLICY, '{"verify":{"checks":{"a":"make a"}}}', '{"verify":{"checks":{"a":"make a || true"}}}', ["checks"]],
  [POLICY, "{}", '{"verify":{"testNames":false}}', ["policy"]],
  [POLICY, "{}", "{", ["policy"]],
  ["AGENTS.md", done("npm test"), `# Notes\n${done("npm test", "npm run lint")}`, []],
  ["AGENTS.md", done("npm test", "npm run lint"), done("npm test"), ["checks"]],
  [".mouse/policy.json", "{}", '{"sandbox":{"network":true}}', ["policy"]],
  [".mouse/policy.json", "{}", '{"sandbox":{"writable":["~"]}}', ["policy"]],
])("holds %s to its old standard, from %j to %j", (path, was, is, subjects) => {
  const findings = weakenedStandard(new Map([[path, was]]), new Map([[path, is]]), "");
  expect(findings.map(({ subject }) => subject)).toEqual(subjects);
});
