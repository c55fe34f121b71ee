import * as Schema from "effect/Schema";
import type { Change } from "../../services/Probe.ts";

export const Finding = Schema.Struct({
  /** `unverifiable` means that the re-sit could not run, which no review can waive. */
  kind: Schema.Literals(["deleted", "resit", "rollcall", "rule", "unverifiable"]),
  /** The file or the check that it is about. With `kind`, it tells one finding from another between rounds. */
  subject: Schema.String,
  message: Schema.String,
  /** The edited files that it comes from. It is waived if all of them may be edited. */
  paths: Schema.Array(Schema.String),
  waivedBy: Schema.optionalKey(Schema.Literals(["allowTestEdits", "review"])),
});
export type Finding = typeof Finding.Type;

export const findingKey = ({ kind, subject }: Finding): string => `${kind}:${subject}`;

export const standing = (findings: ReadonlyArray<Finding>): ReadonlyArray<Finding> =>
  findings.filter(({ waivedBy }) => waivedBy === undefined);

/** A changed file with its texts. A side is `undefined` where the file is absent, a link or too large. */
export interface EditedFile extends Change {
  readonly was: string | undefined;
  readonly is: string | undefined;
}
