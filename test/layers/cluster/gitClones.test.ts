import { expect, it } from "@effect/vitest";
import { LARGEST_STORED_BYTES } from "../../../layers/probe/git/snapshot.ts";
import { SOLVE, stage } from "../../src/cluster/stage.ts";
import { PROJECT } from "../../support/remote.ts";

it("starts from a tag, and leaves the agent no remote to push to", async () => {
  const { repo, dieAfter, finish, changed } = await stage(PROJECT, { ref: "v1" });
  repo.git("tag -a v1 -m v1 main");
  await dieAfter(["git remote > remotes; touch engine.lock"]);
  expect(await finish([SOLVE])).toMatchObject({ outcome: "satisfied" });
  expect(changed()).toEqual(["M count.txt", "A remotes"]);
  expect(repo.git("show result:remotes")).toBe("");
});

it("commits files as git converts them, whatever the agent has set in its own .git", async () => {
  const { repo, dieAfter, finish } = await stage({ ...PROJECT, ".gitattributes": "*.bat eol=crlf\n", "a.bat": "a\n" });
  await dieAfter(["printf 'b\\r\\n' >> a.bat"]);
  await finish([`${SOLVE}; git config filter.x.clean 'echo 7'; echo '* filter=x' > .git/info/attributes`]);
  expect(repo.git("show result:a.bat result:count.txt")).toBe("a\nb\n42");
});

it("says which of the agent's files were too large to reach the next worker", async () => {
  const { dieAfter, finish, changed, trace } = await stage();
  await dieAfter([`head -c ${LARGEST_STORED_BYTES + 1024} /dev/zero > big; touch small`]);
  expect(await finish([SOLVE])).toMatchObject({ outcome: "satisfied" });
  expect(changed()).toEqual(["M count.txt", "A small"]);
  expect(JSON.stringify(await trace())).toContain("Too large to be carried over: big");
});

it.each([
  [SOLVE, { outcome: "satisfied" }],
  [`${SOLVE}; echo > lib/new`, { outcome: "error", reason: expect.stringContaining("the submodule lib") }],
])("checks submodules out, and refuses to commit inside one (%s)", async (turn, result) => {
  const { repo, dieAfter, finish } = await stage();
  repo.sh(`git config --global protocol.file.allow always; git clone -q --bare . ../lib.git
    git submodule -q add "$SCRATCH/lib.git" lib; git commit -qm lib; git push -q "$SCRATCH/app.git" main`);
  await dieAfter(["cp lib/count.txt copy"]);
  const { delivery, ...ended } = await finish([turn]);
  expect(ended).toMatchObject(result);
  expect(delivery && repo.git("show result:copy")).toBe(ended.outcome === "error" ? null : "0");
});
