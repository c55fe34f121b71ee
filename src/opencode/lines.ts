import * as Option from "effect/Option";
import * as Schema from "effect/Schema";

const maybe = Schema.optionalKey;
const Count = maybe(Schema.NullOr(Schema.Finite));
const line = <const Type extends string, Fields extends Schema.Struct.Fields>(
  type: Type,
  fields: Fields,
): Schema.Struct<Fields & { type: Schema.Literal<Type> }> => Schema.Struct({ ...fields, type: Schema.Literal(type) });

const ToolPart = Schema.Struct({
  tool: Schema.String,
  callID: maybe(Schema.String),
  state: maybe(
    Schema.Struct({
      status: maybe(Schema.String),
      input: maybe(Schema.Unknown),
      output: maybe(Schema.String),
      error: maybe(Schema.String),
      metadata: maybe(Schema.Struct({ diff: maybe(Schema.Unknown) })),
    }),
  ),
});
export type ToolPart = typeof ToolPart.Type;

const FinishPart = Schema.Struct({
  reason: maybe(Schema.String),
  cost: Count,
  tokens: maybe(
    Schema.Struct({
      input: Count,
      output: Count,
      reasoning: Count,
      cache: maybe(Schema.Struct({ read: Count, write: Count })),
    }),
  ),
});
export type FinishPart = typeof FinishPart.Type;

const ErrorDetail = Schema.Struct({
  name: maybe(Schema.String),
  message: maybe(Schema.String),
  data: maybe(
    Schema.Struct({
      message: maybe(Schema.String),
      statusCode: Count,
      isRetryable: maybe(Schema.Boolean),
      responseBody: maybe(Schema.String),
      ref: maybe(Schema.String),
    }),
  ),
});
export type ErrorDetail = typeof ErrorDetail.Type;

/** The lines of `opencode run --format json` that Mouser acts on, and those of its own plugin. */
const Line = Schema.Union([
  line("step_start", { part: maybe(Schema.Struct({ messageID: maybe(Schema.String) })) }),
  line("text", { part: Schema.Struct({ text: Schema.String, synthetic: maybe(Schema.Boolean) }) }),
  line("tool_use", { part: ToolPart }),
  line("step_finish", { part: maybe(FinishPart) }),
  line("error", { error: Schema.Union([Schema.String, ErrorDetail]) }),
  line("mouser.alive", {}),
  line("mouser.command", {}),
  line("mouser.summary", { messageID: Schema.String }),
  line("mouser.retry", { message: Schema.String, body: maybe(Schema.String) }),
]);
export type Line = typeof Line.Type;

const decodeJson = Schema.decodeUnknownOption(Schema.fromJsonString(Schema.Unknown));
const decodeLine = Schema.decodeUnknownOption(Line);
const hasSession = Schema.is(Schema.Struct({ sessionID: Schema.NonEmptyString }));

/** Any line may name the session, even one of a type that Mouser does not know. */
export const parseLine = (text: string): { readonly session: string | undefined; readonly line: Line | undefined } => {
  const json = Option.getOrUndefined(decodeJson(text));
  return { session: hasSession(json) ? json.sessionID : undefined, line: Option.getOrUndefined(decodeLine(json)) };
};
