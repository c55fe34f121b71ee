import * as Effect from "effect/Effect";
import type * as JsonSchema from "effect/JsonSchema";
import * as Schema from "effect/Schema";
import type * as Scope from "effect/Scope";

export interface ToolFailure {
  readonly message: string;
}

export interface ToolCall {
  /** Tells the client what the call is doing, if it asked to be told. */
  readonly progress: (status: string) => Effect.Effect<void>;
}

/** Gives the text of the result. A failure's message becomes an error result, and cancelling the call interrupts it. */
type Handle<Input> = (input: Input, call: ToolCall) => Effect.Effect<string, ToolFailure, Scope.Scope>;

export interface ServedTool {
  readonly name: string;
  readonly description: string;
  readonly readOnly: boolean;
  readonly inputSchema: JsonSchema.JsonSchema;
  readonly handle: Handle<unknown>;
}

// A misspelt argument must not fall back to a default.
const STRICT = { onExcessProperty: "error" } as const;

export const servedTool = <Input>(definition: {
  readonly name: string;
  readonly description: string;
  readonly readOnly: boolean;
  readonly input: Schema.Decoder<Input>;
  readonly handle: Handle<Input>;
}): ServedTool => ({
  name: definition.name,
  description: definition.description,
  readOnly: definition.readOnly,
  inputSchema: Schema.toJsonSchemaDocument(definition.input, STRICT).schema,
  handle: (input, call) =>
    Schema.decodeUnknownEffect(
      definition.input,
      STRICT,
    )(input).pipe(
      Effect.mapError((error) => ({ message: `invalid arguments: ${error.message}` })),
      Effect.flatMap((decoded) => definition.handle(decoded, call)),
    ),
});
