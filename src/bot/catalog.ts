import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Jsonc from "effect/encoding/Jsonc";
import * as JsonSchema from "effect/JsonSchema";
import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import * as SchemaIssue from "effect/SchemaIssue";
import * as Struct from "effect/Struct";
import { UsageError } from "../../services/UsageError.ts";
import { EXPECT_KEYS } from "./expect.ts";
import { type Probe, ProbeEntry, Step, turnsOf } from "./probe.ts";

const decodeEntry = Schema.decodeUnknownResult(ProbeEntry, { onExcessProperty: "error" });
const formatIssue = SchemaIssue.makeFormatterStandardSchemaV1();

const isExpectKey = (key: string): boolean => EXPECT_KEYS.some((known) => known.toLowerCase() === key.toLowerCase());

/** Unknown keys are ignored, unless that would drop a check without a word. */
const misplaced = (key: string, value: unknown): string | undefined => {
  if (isExpectKey(key)) return `"${key}" belongs inside "expect"`;
  if (Array.isArray(value)) {
    const holdsSteps = value.some(
      (item) => Predicate.isObject(item) && Object.keys(item).some((name) => name in Step.fields),
    );
    return holdsSteps ? `unknown key "${key}"; did you mean "steps"?` : undefined;
  }
  const holdsChecks = Predicate.isObject(value) && (/^exp/i.test(key) || Object.keys(value).some(isExpectKey));
  return holdsChecks ? `unknown key "${key}"; did you mean "expect"?` : undefined;
};

const explain = (error: Schema.SchemaError): string =>
  formatIssue(error.issue)
    .issues.slice(0, 1)
    .map(({ path = [], message }) => {
      const where = path.join(".");
      if (!/excess|unexpected key/i.test(message)) return where ? `${where}: ${message}` : message;
      const known = path.at(-2) === "expect" ? EXPECT_KEYS : Struct.keys(Step.fields);
      return `unknown key "${where}"; the keys are ${known.join(", ")}`;
    })
    .join("");

const parseProbe = (entry: unknown): Result.Result<Probe, string> => {
  if (!Predicate.isObject(entry)) return Result.fail("expected an object");
  const [known, unknown] = Arr.partition(Object.entries(entry), (pair) =>
    Object.hasOwn(ProbeEntry.fields, pair[0]) ? Result.succeed(pair) : Result.fail(pair),
  );
  const problem = unknown.map(([key, value]) => misplaced(key, value)).find(Boolean);
  if (problem) return Result.fail(problem);
  return Result.mapBoth(decodeEntry(Object.fromEntries(known)), {
    onFailure: explain,
    onSuccess: (probe) => ({ ...probe, category: probe.category || "custom", hypothesis: probe.hypothesis ?? "" }),
  });
};

export const parseCatalog = Effect.fnUntraced(function* (
  name: string,
  text: string,
): Effect.fn.Return<Array<Probe>, UsageError> {
  const invalid = (problem: string): UsageError => new UsageError({ message: `${name}: ${problem}` });
  const entries = yield* Effect.fromResult(Jsonc.parse(text, { allowTrailingComma: true })).pipe(
    Effect.mapError((error) => invalid(`not valid JSON in UTF-8: ${error.message}`)),
  );
  if (!Array.isArray(entries) || entries.length === 0) return yield* invalid("expected a non-empty array of probes");
  const ids = new Set<string>();
  const probes: Array<Probe> = [];
  for (const [index, entry] of entries.entries()) {
    const id = Predicate.hasProperty(entry, "id") ? ` (${JSON.stringify(entry.id)})` : "";
    const probe = parseProbe(entry);
    if (Result.isFailure(probe)) return yield* invalid(`probe ${index + 1}${id}: ${probe.failure}`);
    for (const turn of turnsOf(probe.success)) {
      if (ids.has(turn.id)) return yield* invalid(`probe ${index + 1}: duplicate id "${turn.id}"`);
      ids.add(turn.id);
    }
    probes.push(probe.success);
  }
  return probes;
});

export const catalogJsonSchema = (): JsonSchema.JsonSchema => {
  const { schema } = Schema.toJsonSchemaDocument(ProbeEntry, { onExcessProperty: "error" });
  return {
    $schema: JsonSchema.META_SCHEMA_URI_DRAFT_2020_12,
    title: "Probe catalog for mouser bot",
    type: "array",
    minItems: 1,
    items: { ...schema, additionalProperties: true, anyOf: [{ required: ["send"] }, { required: ["steps"] }] },
  };
};
