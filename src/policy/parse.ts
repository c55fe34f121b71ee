import * as Arr from "effect/Array";
import * as Rec from "effect/Record";
import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import {
  DEFAULT_POLICY,
  Permissions,
  Policy,
  type PolicyCheck,
  PolicyChecks,
  PolicyError,
} from "../../services/Policy.ts";
import { describeSchemaError } from "../text/schemaError.ts";

const KEYS = Object.keys(Policy.fields).filter((key) => key !== "extra");
const BLOCKS = ["verify", "loop", "context", "permissions", "sensors", "hooks"] as const;
const NESTED_KEYS = new Map(
  BLOCKS.flatMap((name) => Object.keys(DEFAULT_POLICY[name]).map((key) => [key, `${name}.${key}`] as const)),
);

const decode =
  <A>(schema: Schema.Decoder<A>, file: string) =>
  (raw: unknown): Result.Result<A, PolicyError> =>
    Result.mapError(
      Schema.decodeUnknownResult(schema)(raw, { onExcessProperty: "error", errors: "all" }),
      (error) => new PolicyError({ file, problem: describeSchemaError(error) }),
    );

/** At most one letter added, dropped, changed or swapped, whatever the case. */
const isSlipOf = (known: string, key: string): boolean => {
  const shortenings = (word: string): Array<string> =>
    [word, ...Array.from(word, (_, at) => word.slice(0, at) + word.slice(at + 1))].map((text) => text.toLowerCase());
  return key.length <= known.length + 1 && Arr.intersection(shortenings(known), shortenings(key)).length > 0;
};

// Hosts may add keys, but one that is nearly Mouser's would silently leave a default in force.
const meantKey = (key: string): string | undefined =>
  NESTED_KEYS.get(key) ?? KEYS.find((known) => isSlipOf(known, key));

/** Decodes a policy. A bad value or a misspelt field is an error that names it. */
export const parsePolicy = (raw: unknown, file = "policy"): Result.Result<Policy, PolicyError> =>
  Result.gen(function* () {
    const fields = yield* decode(Schema.Record(Schema.String, Schema.Unknown), file)(raw);
    const extra = Rec.filter(fields, (_, key) => !KEYS.includes(key));
    for (const key of Object.keys(extra)) {
      const meant = meantKey(key);
      if (meant) return yield* Result.fail(new PolicyError({ file, problem: `${key}: did you mean ${meant}?` }));
    }
    return yield* decode(Policy, file)({ ...Rec.filter(fields, (_, key) => KEYS.includes(key)), version: 1, extra });
  });

/** `null` means that the checks are to be detected. */
export const parseChecks = (raw: unknown): Result.Result<ReadonlyArray<PolicyCheck> | null, PolicyError> =>
  decode(PolicyChecks, "verify.checks")(raw ?? null);

export const parsePermissions = (raw: unknown): Result.Result<Permissions, PolicyError> =>
  decode(Permissions, "permissions")(raw ?? {});
