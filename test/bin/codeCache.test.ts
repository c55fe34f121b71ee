import { dirname } from "node:path";
import { expect, it } from "@effect/vitest";
import { BIN } from "../support/command.ts";
import { scratch } from "../support/scratch.ts";

const installed = () => {
  const folder = scratch({ ".mouse/policy.json": '{"verify":{"checks":{"fine":"true"}}}' });
  folder.sh(`mkdir ../dist; cd "${dirname(BIN)}"; cp -R mouser.cjs chunks "$SCRATCH/dist"
mkdir "$SCRATCH/dist/everyday"; cp -R everyday/everyday.cjs everyday/chunks "$SCRATCH/dist/everyday"`);
  return {
    sh: folder.sh,
    verify: () => folder.sh(`"${process.execPath}" ../dist/mouser.cjs verify`),
    cache: () => folder.sh("ls -i ../dist/everyday/cache"),
  };
};

it("keeps the bytecode of the first start, and replaces it once it is damaged", () => {
  const { sh, verify, cache } = installed();
  expect(verify()).toContain("satisfied");
  const first = cache();
  expect(first).toContain("start");
  expect([verify(), cache()]).toEqual([expect.stringContaining("satisfied"), first]);

  sh(`for file in ../dist/everyday/cache/*; do head -c 100 "$file" > ../cut; cat ../cut > "$file"; done`);
  expect(verify()).toContain("satisfied");
  expect(sh("find ../dist/everyday/cache -size 100c")).toBe("");
});

it("runs changed code of the same length, and not its old bytecode", () => {
  const { sh, verify } = installed();
  verify();
  sh(
    `for file in ../dist/everyday/chunks/*; do sed 's/none changed/NONE CHANGED/' "$file" > ../new; cat ../new > "$file"; done`,
  );
  expect(verify()).toContain("NONE CHANGED");
});

it("starts where it can keep no cache", () => {
  const { sh, verify } = installed();
  sh("ln -s nowhere/at/all ../dist/everyday/cache");
  expect(verify()).toContain("satisfied");
});
