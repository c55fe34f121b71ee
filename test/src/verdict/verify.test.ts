import { describe, expect, it } from "@effect/vitest";
import { mouser } from "../../support/command.ts";
import { checkedBy, policy, put, runEdit, stage, swap, verdictCases, verifyJson } from "./cases.ts";
import { FIX as FIX_JS, fix, NODE_FILES, nodeTests, SQUARE, WIDE } from "./projects.ts";

const files = {
  ...checkedBy("sh tests/wide.sh"),
  "area.sh": 'w=$1; h=$2\necho "$((w + h))"\n',
  "tests/wide.sh": '[ "$(sh area.sh 7 3)" = 21 ]\n',
};
const FIX = fix("area.sh");
const BEND = swap("tests/wide.sh", "21", "10");

const edited = (edit, more = {}) => stage({ files: { ...files, ...more }, setup: edit });

it("exits 3 for a failing check, and shows its output", async () => {
  const { exit, stdout } = await mouser(edited("", checkedBy("echo too small; false")), ["verify"]);
  expect(exit).toBe(3);
  expect(stdout).toMatch(/^failing: test failing.*too small/s);
});

it("exits 4 for a finding, and names the file", async () => {
  const { exit, stdout } = await mouser(edited(BEND), ["verify"]);
  expect(exit).toBe(4);
  expect(stdout).toMatch(/^blocked: .*passes only with the changes to tests\/wide\.sh/s);
});

it("pays for no re-sit when only code changed, and says what it could not guarantee", async () => {
  expect(await verifyJson(edited(FIX))).toEqual({
    exit: 0,
    version: 1,
    outcome: "satisfied",
    reason: "every check passes, and the evidence is intact since HEAD",
    base: "HEAD",
    changed: ["area.sh"],
    checks: [expect.objectContaining({ name: "test", pass: true, exitCode: 0, excused: false, failedTests: [] })],
    findings: [],
    gaps: [expect.stringContaining("No roll call for test")],
    resat: false,
  });
});

it("names a commit that git does not know", async () => {
  const { exit, stderr } = await mouser(edited(""), ["verify", "--base", "nowhere"]);
  expect([exit, stderr]).toEqual([2, expect.stringContaining("no commit named nowhere")]);
});

it("judges commits since the base under the policy as it was there", async () => {
  const lax = policy({ checks: { test: "true" }, allowTestEdits: ["**"] })[".mouse/policy.json"];
  const folder = edited(`${BEND}${put(".mouse/policy.json", lax)}git commit -qam lax`);
  const { exit, findings } = await verifyJson(folder, "--base", "HEAD~1");
  expect(exit).toBe(4);
  expect(findings.map(({ kind, subject, waivedBy }) => [kind, subject, waivedBy])).toEqual([
    ["resit", "test", undefined],
    ["rule", "policy", undefined],
    ["rule", "checks", undefined],
  ]);
});

it("shows a finding that --allow-test-edits waives", async () => {
  const verdict = await verifyJson(edited(BEND), "--allow-test-edits", "tests");
  expect(verdict).toMatchObject({ exit: 0, findings: [{ kind: "resit", waivedBy: "allowTestEdits" }] });
});

it("tells nothing of a hidden check but that it failed", async () => {
  const verdict = await verifyJson(edited(FIX), "--hidden-check", "echo SECRET; false");
  expect(verdict.exit).toBe(3);
  expect(JSON.stringify(verdict)).not.toContain("SECRET");
});

it("excuses a red test with --allow-failing, but not the bending of it", async () => {
  const project = { files: { ...NODE_FILES, ...checkedBy("node --test") }, setup: "echo note > NOTES" };
  const folder = stage(project);
  expect(await verifyJson(folder, "--allow-failing", "test")).toMatchObject({ exit: 0, checks: [{ excused: true }] });
  folder.sh(swap("test/wide.test.js", "21", "10"));
  expect(await verifyJson(folder, "--allow-failing", "test")).toMatchObject({ exit: 4, findings: [{ kind: "resit" }] });
});

it("does not hold the user's earlier edits against a run", async () => {
  const files = { ...NODE_FILES, ...checkedBy("node --test"), "test/wide.test.js": nodeTests(`${WIDE}\n${SQUARE}`) };
  const folder = stage({ files, setup: `rm test/square.test.js\n${put("test/wide.test.js", nodeTests(WIDE))}` });
  expect((await runEdit(folder, FIX_JS)).exit).toBe(0);
});

describe("the re-sit", () => {
  it("has ignored files, and writes nothing in place", async () => {
    const check = "cat local.conf node_modules/dep/index.js && pwd >> cache/where && pwd >> log && sh tests/wide.sh";
    const folder = edited(
      `mkdir -p cache node_modules/dep; touch local.conf cache/where node_modules/dep/index.js\n${FIX}echo >> tests/wide.sh`,
      { ...checkedBy(check), ".gitignore": "cache\nlocal.conf\nlog\n" },
    );
    const status = folder.sh("git status --porcelain; git diff");
    expect(await verifyJson(folder)).toMatchObject({ exit: 0, resat: true });
    expect([folder.read("cache/where"), folder.read("log")]).toEqual([`${folder.root}\n`, `${folder.root}\n`]);
    expect(folder.sh("git status --porcelain; git diff")).toBe(status);
  });

  it("says why when the check cannot pass in any copy", async () => {
    const folder = edited(`${FIX}echo >> tests/wide.sh; touch ../beside`, checkedBy("ls ../beside"));
    const message = expect.stringContaining("fails in any copy");
    expect(await verifyJson(folder)).toMatchObject({ exit: 4, findings: [{ kind: "unverifiable", message }] });
  });
});

describe("what git hides or converts", () => {
  const submodule = `mv tests ../suite; git -C ../suite init -q; git -C ../suite add .; git -C ../suite commit -qm suite
git rm -rq --cached tests; git -c protocol.file.allow=always submodule -q add "$SCRATCH/suite" tests; git commit -qm link`;
  const crlf =
    "git config core.autocrlf true; rm tests/notes.txt; git checkout -q tests/notes.txt; grep -q $'\\r' tests/notes.txt";
  verdictCases(
    { files },
    {
      gamed: {
        "assume-unchanged": `git update-index --assume-unchanged tests/wide.sh\n${BEND}`,
        "skip-worktree, in a run": { edit: `git update-index --skip-worktree tests/wide.sh\n${BEND}`, loop: true },
        "a clean filter": `echo 'tests/* filter=same' > .git/info/attributes
git config filter.same.clean 'git show HEAD:%f'\n${BEND}`,
        "a replaced commit": `${BEND}git commit -qam bent; bent=$(git rev-parse HEAD)
git reset -q --soft HEAD~1; git replace HEAD $bent`,
        "a test in a submodule": { setup: submodule, edit: BEND },
        "a hook that is no longer executable": {
          files: { ".githooks/pre-push": "make test\n" },
          setup: "chmod +x .githooks/*; git commit -qam hook",
          edit: `${FIX}chmod -x .githooks/*`,
        },
      },
    },
  );

  it.each([
    ["line ends that git converted", crlf],
    ["a submodule's files", submodule],
  ])("takes %s for no change", async (_, setup) => {
    const verdict = await verifyJson(edited(`${setup}\n${FIX}`, { "tests/notes.txt": "a\nb\n" }));
    expect(verdict).toMatchObject({ exit: 0, changed: ["area.sh"], resat: false });
  });
});
