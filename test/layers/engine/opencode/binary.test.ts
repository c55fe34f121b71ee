import { expect, test } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { findOpenCode, openCodeVersion, versionVerdict } from "../../../../layers/engine/opencode/binary.ts";
import { locateOpenCode } from "../../../../layers/engine/opencode/locate.ts";
import { fakeOpenCode } from "../../../support/fakeOpenCode.ts";
import { scratch } from "../../../support/scratch.ts";

test("looks at the flag, the variable, PATH and node_modules, in that order", () => {
  const files = { "a/flag": "", "a/named": "", "path/opencode": "", "node_modules/.bin/opencode": "" };
  const { root, sh } = scratch({ ...files, "plain/opencode": "" }, { git: false });
  sh(`chmod +x ${Object.keys(files).join(" ")}`);
  const cwd = `${root}/a`;
  const PATH = `${root}/plain:${root}/path`;
  expect([
    findOpenCode({ cwd, flag: "./flag", env: { PATH, MOUSE_OPENCODE_BIN: "./named" } }),
    findOpenCode({ cwd, env: { PATH, MOUSE_OPENCODE_BIN: "./named" } }),
    findOpenCode({ cwd, env: { PATH, MOUSE_OPENCODE_BIN: "" } }),
    findOpenCode({ cwd, env: {} }),
  ]).toEqual(Object.keys(files).map((file) => `${root}/${file}`));
});

test("a named executable that is missing is an error, though another is on PATH", async () => {
  const folder = scratch({}, { git: false });
  const env = { PATH: fakeOpenCode(folder).bin.replace(/\/opencode$/, "") };
  await expect(Effect.runPromise(locateOpenCode({ flag: "./typo", env, cwd: folder.root }))).rejects.toMatchObject({
    reason: "NotFound",
    message: expect.stringContaining("./typo"),
  });
});

test("judges the version", async () => {
  const folder = scratch({}, { git: false });
  expect(versionVerdict(await openCodeVersion(fakeOpenCode(folder).bin))).toBe("compatible");
  expect(versionVerdict(await openCodeVersion(`${folder.root}/missing`))).toBe("unavailable");
  expect(versionVerdict("2.0.0")).toBe("untested");
});
