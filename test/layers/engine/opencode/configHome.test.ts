import { expect, test } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { defaultConfigHome, writeBenchConfig } from "../../../../layers/engine/opencode/configHome.ts";
import { DEFAULT_POLICY } from "../../../../services/Policy.ts";
import { scratch } from "../../../support/scratch.ts";

const write = (folder, options = {}) =>
  Effect.runPromise(writeBenchConfig({ configHome: folder.root, model: "a/b", policy: DEFAULT_POLICY, ...options }));

test("the config home follows XDG_CONFIG_HOME", () => {
  expect(defaultConfigHome({ HOME: "/h", XDG_CONFIG_HOME: "" })).toBe("/h/.config/opencode");
  expect(defaultConfigHome({ HOME: "/h", XDG_CONFIG_HOME: "/x" })).toBe("/x/opencode");
});

test("keeps the user's settings and denies, and a copy of the comments", async () => {
  const text =
    '\ufeff{\r\n// mine\r\n"theme": "dark", "agent": {"build": {"permission": {"bash": {"rm *": "deny"}}}},\r\n}';
  const folder = scratch({ "opencode.json": text }, { git: false });
  const { file, backup } = await write(folder);
  const merged = JSON.parse(folder.read(file));
  expect(merged).toMatchObject({ theme: "dark", small_model: "a/b" });
  expect(JSON.stringify(merged.agent.build.permission.bash)).toBe('{"*":"allow","rm *":"deny"}');
  expect(folder.read(backup)).toBe(text);
  expect((await write(folder)).backup).toBeUndefined();
  expect(JSON.parse(folder.read(file))).toEqual(merged);
  expect(folder.read((await write(folder, { model: "c/d" })).backup)).toContain('"a/b"');
});

test("creates the file that it is given", async () => {
  const folder = scratch({}, { git: false });
  const out = `${folder.root}/new/bench.json`;
  expect(await write(folder, { out })).toEqual({ file: out, backup: undefined });
  expect(JSON.parse(folder.read(out)).autoupdate).toBe(false);
});

test.each(['{"a": ', "[]"])("leaves the broken file %s alone and names it", async (text) => {
  const folder = scratch({ "opencode.json": text }, { git: false });
  await expect(write(folder)).rejects.toMatchObject({
    _tag: "UsageError",
    message: expect.stringContaining("opencode.json"),
  });
  expect(folder.read("opencode.json")).toBe(text);
});
