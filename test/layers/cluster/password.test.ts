import { expect, it } from "@effect/vitest";
import { withholding } from "../../../layers/cluster/password.ts";
import { makeRedact } from "../../../src/secrets.ts";

it("withholds the variables that hold the password, and no others, even if it is a common word", () => {
  const holders = {
    DATABASE_URL: "postgres://app:postgres@db/runs",
    DSN: "host=db password=postgres",
    DB_PASS: "postgres",
  };
  const others = { PATH: "/usr/lib/postgresql/bin", USER: "postgres", TEST_URL: "postgres://app:other@db/test" };
  expect(Object.keys(withholding({ ...holders, ...others }, "postgres").env)).toEqual(Object.keys(holders));
});

it("masks the password as it is typed and as a URL spells it", () => {
  const { mask } = withholding({}, "a long/pass@word");
  expect(makeRedact(mask)("a long/pass@word, a%20long%2Fpass%40word")).toBe("[redacted], [redacted]");
});
