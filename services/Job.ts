import * as Schema from "effect/Schema";
import { Tokens } from "./Tokens.ts";
import { Outcome } from "./Trace.ts";

export class ClusterError extends Schema.TaggedError<ClusterError>()("ClusterError", {
  /** `Database` and `Repository` may pass by themselves. `Version` is data that this Mouser cannot read. */
  reason: Schema.Literals(["Database", "Version", "Repository", "BranchExists"]),
  message: Schema.String,
}) {}

const Texts = Schema.Array(Schema.String);
const Limit = Schema.optional(Schema.Number);

/** What a worker is asked to do. It holds no key: a worker brings its own, for models and for git. */
export const Job = Schema.Struct({
  version: Schema.Literal(1),
  id: Schema.String,
  task: Schema.String,
  repo: Schema.String,
  /** The branch or tag to start from, in place of the repository's default. */
  ref: Schema.optional(Schema.String),
  /** The new branch for a satisfied run. */
  branch: Schema.String,
  /** Runs in each fresh clone, to install what git does not hold. */
  setup: Schema.optional(Schema.String),
  model: Schema.optional(Schema.String),
  budget: Schema.optional(
    Schema.Struct({
      maxWallMs: Limit,
      maxTotalSteps: Limit,
      maxNonProgressRounds: Limit,
      maxTokens: Limit,
      maxCost: Limit,
    }),
  ),
  hiddenChecks: Schema.optional(Texts),
  allowFailing: Schema.optional(Texts),
  allowTestEdits: Schema.optional(Texts),
  requireChecks: Schema.optional(Schema.Boolean),
});
export type Job = typeof Job.Type;

export const Delivery = Schema.Struct({ branch: Schema.String, commit: Schema.String });
export type Delivery = typeof Delivery.Type;

export const JobResult = Schema.Struct({
  version: Schema.Literal(1),
  outcome: Schema.Literals([...Outcome.literals, "error"]),
  reason: Schema.String,
  /** `null` if nothing was pushed. */
  delivery: Schema.NullOr(Delivery),
  rounds: Schema.Int,
  steps: Schema.Int,
  tokens: Tokens,
  /** What was found against the evidence, waived or not. */
  findings: Texts,
});
export type JobResult = typeof JobResult.Type;
