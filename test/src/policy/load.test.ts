import { describe, expect, it } from "@effect/vitest";
import * as Result from "effect/Result";
import { DEFAULT_POLICY } from "../../../services/Policy.ts";
import { MERIS } from "../../../src/meris.ts";
import { policyFrom } from "../../../src/policy/load.ts";
import { parseChecks, parsePermissions } from "../../../src/policy/parse.ts";

const load = (files, prefix = "") => policyFrom(new Map(Object.entries(files)), prefix);
const policyOf = (files, prefix) => Result.getOrThrow(load(files, prefix)).policy;
const problemWith = (text) => Result.getOrThrow(Result.flip(load({ ".mouse/policy.json": text }))).message;

describe("the policy", () => {
  it("has defaults for everything, and keeps a host's keys", () => {
    expect(policyOf({})).toEqual(DEFAULT_POLICY);
    expect(
      policyOf({ ".mouse/policy.json": '{"version":7,"host":{"a":1},/* note */"loop":{"maxSteps":5,},}' }),
    ).toEqual({
      ...DEFAULT_POLICY,
      loop: { ...DEFAULT_POLICY.loop, maxSteps: 5 },
      extra: { host: { a: 1 } },
    });
  });

  it("takes an action in any letter case", () => {
    expect(parsePermissions({ bash: { "x*": "Deny" }, edit: "ASK" })).toEqual(
      Result.succeed({ bash: { "x*": "deny" }, edit: "ask" }),
    );
  });

  it("takes checks as a list or by name", () => {
    const expected = Result.succeed([{ name: "t", command: "x" }]);
    expect([parseChecks({ t: "x" }), parseChecks([{ name: "t", command: "x" }]), parseChecks(undefined)]).toEqual([
      expected,
      expected,
      Result.succeed(null),
    ]);
  });

  it.each([
    ["{", "not valid JSON"],
    ["[]", "expected a JSON object"],
    ['{"loop":{"maxSteps":0}}', "loop.maxSteps"],
    ['{"loop":{"maxStep":3}}', "loop.maxStep: unknown field"],
    ['{"verify":{"checks":[{"name":"t","cmd":"x"}]}}', "verify.checks.0.cmd"],
    ['{"verify":{"checks":{"t":" "}}}', "verify.checks.t"],
    ['{"verfiy":{}}', "did you mean verify"],
    ['{"Permissions":{}}', "did you mean permissions"],
    ['{"checks":[]}', "did you mean verify.checks"],
    ['{"permissions":{"bash":{"rm *":"never"}}}', "permissions.bash"],
    ['{"permissions":{"deny":["Bsh(rm*)"]}}', "permissions.deny.0"],
  ])("names the fault in %s", (text, named) => {
    expect(problemWith(text)).toMatch(/^\.mouse\/policy\.json: /);
    expect(problemWith(text)).toContain(named);
  });

  it("lies over Meris's settings, and borrows checks from app.json only without a verify block", () => {
    const files = {
      ".meris/settings.json": '{"blockedPaths":["x"],"loop":{"maxSteps":9}}',
      ".mouse/app.json": '{"name":"a","verify":{"checks":{"t":"x"},"other":1}}',
    };
    expect(policyOf(files)).toMatchObject({
      blockedPaths: ["x"],
      permissions: { deny: MERIS.deny },
      verify: { checks: [{ name: "t" }] },
    });
    expect(policyOf({ ...files, ".mouse/policy.json": '{"verify":{},"blockedPaths":[]}' })).toMatchObject({
      blockedPaths: [],
      loop: { maxSteps: 9 },
      verify: { checks: null },
    });
  });

  it("is the nearest one at or above the workspace", () => {
    const files = {
      ".mouse/policy.json": '{"loop":{"maxSteps":1}}',
      "a/.mouse/policy.json": '{"loop":{"maxSteps":2}}',
    };
    expect(["a/b", "c"].map((prefix) => policyOf(files, prefix).loop.maxSteps)).toEqual([2, 1]);
  });
});
