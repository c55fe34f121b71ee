import * as Schema from "effect/Schema";

/** The caller asked for something that cannot be done as asked. The message names the cause. */
export class UsageError extends Schema.TaggedError<UsageError>()("UsageError", { message: Schema.String }) {}
