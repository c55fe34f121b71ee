import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { memoryWorkspace } from "../../layers/workspace/memory.ts";
import { pruneRuns, runIds } from "../../src/runs/store.ts";
import { BEND, DOUBLER, modelEnv, REPAIR, shellAgent } from "../support/agents.ts";
import { mouser } from "../support/command.ts";
import { modelServer } from "../support/modelServer.ts";
import { scratch } from "../support/scratch.ts";

const afterRun = async (command, { before = "", files = DOUBLER, flags = [] } = {}) => {
  const folder = scratch(files);
  folder.sh(before);
  const listing = () =>
    folder.sh(
      "find . -name .git -prune -o -type f -print -o -type l -print | sort | while read -r f; do echo $f $(cksum < $f) $(test -x $f && echo x); done",
    );
  const original = listing();
  const env = modelEnv(await modelServer(shellAgent(command)));
  const run = (...args) => mouser(folder, args, { env });
  await run("run", "Fix `double` <b>@here</b>.", "--non-progress-rounds", "1", ...flags);
  return { folder, listing, original, run };
};

describe("mouser undo", () => {
  it("brings back uncommitted work, even after rm -rf .git, and can itself be undone", async () => {
    const { listing, original, run } = await afterRun(
      `git clean -fdq; git reset -q --hard; rm -rf .git; ${REPAIR}; mkdir -p a/b; touch a/b/new`,
      {
        before:
          "echo // mine >> double.mjs; mkdir d; printf 'x\\r\\n' > d/untracked; chmod +x d/untracked; ln -s double.mjs link",
      },
    );
    const edited = listing();
    expect((await run("undo")).exit).toBe(0);
    expect(listing()).toBe(original);
    await run("undo");
    expect(listing()).toBe(edited);
  });

  it("keeps later edits: to other files always, and to the same ones unless forced", async () => {
    const { folder, run } = await afterRun(REPAIR);
    folder.write({ "double.mjs": "later", other: "later" });
    expect(await run("undo")).toMatchObject({ exit: 2, stderr: expect.stringMatching(/double.mjs.*--force/) });
    expect((await run("undo", "--force")).exit).toBe(0);
    expect([folder.read("double.mjs"), folder.read("other")]).toEqual([DOUBLER["double.mjs"], "later"]);
    await run("undo");
    expect(folder.read("double.mjs")).toBe("later");
  });

  it("names a file that was too large to store, and an id that it does not know", async () => {
    const { run } = await afterRun(`${REPAIR}; rm big`, { before: "truncate -s 40M big" });
    expect((await run("undo")).stdout).toMatch(/too large.*big/);
    expect(await run("undo", "1999")).toMatchObject({ exit: 2, stderr: expect.stringContaining("no run 1999") });
  });
});

it("mouser report shows the evidence, and text stays text in both forms", async () => {
  const { folder, run } = await afterRun(`${BEND}; echo '</pre><script>x</script>' > '<i>|@x'`, {
    flags: ["--allow-test-edits", "*.test.mjs"],
  });
  const { stdout } = await run("report");
  expect(stdout).toMatch(
    /## Mouser: satisfied[\s\S]*Waived by --allow-test-edits[\s\S]*\| doubles five \| double.test.mjs \| failed \| passed \|/,
  );
  expect(stdout).toContain("| \\<i\\>\\|@&#8203;x | added |");
  await run("report", "--html", "../page.html");
  expect(folder.read("../page.html")).toContain("double(5), 7");
  expect(folder.read("../page.html")).not.toMatch(/<script|<i>|<b>@|https?:/);
});

it.effect("pruning keeps the latest 30 runs", () =>
  Effect.gen(function* () {
    const ids = Array.from({ length: 35 }, (_, n) => `${100 + n}`);
    const workspace = memoryWorkspace({
      files: new Map(ids.map((id) => [`/state/runs/${id}/run.json`, '{"version":1,"undid":"","origin":"","tree":""}'])),
    });
    yield* pruneRuns(workspace);
    expect(yield* runIds(workspace)).toEqual(ids.slice(5).reverse());
  }),
);
