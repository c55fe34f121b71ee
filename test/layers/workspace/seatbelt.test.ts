import { expect, it } from "@effect/vitest";
import { seatbelt } from "../../../layers/workspace/sandbox/seatbelt.ts";

// This reads the profile that is written. It does not run Seatbelt.
it("puts inner paths last, and keeps them out of the profile's text", () => {
  const root = '/Users/me/a") (allow default';
  const rules = [
    { path: root, access: "write", isFolder: true },
    { path: "/Users", access: "hidden", isFolder: true },
  ];
  const words = (network) => seatbelt({ rules, standIns: new Map(), network, home: "/Users/me", temporary: "/t" });
  const [, , profile, ...rest] = words(false);
  expect(rest).toEqual(expect.arrayContaining(["P0=/Users", `P3=${root}`]));
  expect(profile).toMatch(
    /deny file-read-data file-write\* \(subpath \(param "P0".*allow file-read-data file-write\* \(subpath \(param "P3"/s,
  );
  expect(profile).not.toMatch(/Users|allow network/);
  expect(words(true)[2]).toContain("(allow network*");
});
