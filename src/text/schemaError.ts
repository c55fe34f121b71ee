import type * as Schema from "effect/Schema";
import * as SchemaIssue from "effect/SchemaIssue";
import { oneLine } from "./clip.ts";

const issuesOf = SchemaIssue.makeFormatterStandardSchemaV1();

/** Names each faulty field by its path, as in `verify.checks.0.cmd: Unexpected key`. */
export const describeSchemaError = (error: Schema.SchemaError): string => {
  const problems = issuesOf(error.issue).issues.map(({ path = [], message }) =>
    [path.map(String).join("."), message.replace("Expected no excess property", "unknown field")]
      .filter(Boolean)
      .join(": "),
  );
  return oneLine([...new Set(problems)].join("; "), 600);
};
