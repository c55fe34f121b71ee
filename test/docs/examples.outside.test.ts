import { execFile } from "node:child_process";
import * as fs from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, it } from "@effect/vitest";
import { scratch } from "../support/scratch.ts";

const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
const run = promisify(execFile);

it("runs every example against the packed package", async () => {
  const { root, env } = scratch({ "package.json": "{}" }, { git: false });
  // The build is the one that is there, since another would pull the command from under other tests.
  const packed = await run("npm", ["pack", "--ignore-scripts", "--json", "--pack-destination", root], { cwd: PROJECT });
  const tarball = `./${JSON.parse(packed.stdout)[0].filename}`;
  await run("npm", ["install", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund", tarball], {
    cwd: root,
  });
  fs.cpSync(`${root}/node_modules/mouser-harness/docs/examples`, `${root}/examples`, { recursive: true });

  const examples = fs
    .readdirSync(`${root}/examples`)
    .filter((name) => name.endsWith(".mjs") && name !== "repository.mjs");
  expect(examples).toEqual(
    expect.arrayContaining(["custom-engine.mjs", "custom-sandbox.mjs", "fake-layers.mjs", "promise-api.mjs"]),
  );
  for (const example of examples) {
    const { stdout } = await run(process.execPath, [`examples/${example}`], { cwd: root, env });
    expect(stdout, example).toMatch(/^satisfied: |pass 1$/m);
  }
});
