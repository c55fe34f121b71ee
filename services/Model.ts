import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import type * as Stream from "effect/Stream";
import type { Tokens } from "./Tokens.ts";

export class ModelError extends Schema.TaggedError<ModelError>()("ModelError", {
  /** Only `Transient` is worth a retry: rate limits, overload, and cut or silent streams. */
  reason: Schema.Literals(["Auth", "Quota", "ModelRoute", "ContextOverflow", "Transient", "Rejected"]),
  message: Schema.String,
  retryAfterMs: Schema.optional(Schema.Number),
}) {}

/** `arguments` is the text that the model wrote, which may not be valid JSON. */
export const ToolCall = Schema.Struct({ id: Schema.String, name: Schema.String, arguments: Schema.String });
export type ToolCall = typeof ToolCall.Type;

export const AssistantMessage = Schema.Struct({
  role: Schema.Literal("assistant"),
  text: Schema.String,
  calls: Schema.Array(ToolCall),
  /** Reasoning that the provider wants back, in its own form. Only the client named by `format` reads it. */
  reasoning: Schema.optional(Schema.Struct({ format: Schema.String, data: Schema.Unknown })),
});
export type AssistantMessage = typeof AssistantMessage.Type;

export const Message = Schema.Union([
  Schema.Struct({ role: Schema.Literal("user"), text: Schema.String }),
  AssistantMessage,
  Schema.Struct({ role: Schema.Literal("tool"), callId: Schema.String, text: Schema.String, ok: Schema.Boolean }),
]);
export type Message = typeof Message.Type;

export interface ToolDefinition {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema of an object. */
  readonly parameters: Readonly<Record<string, unknown>>;
}

export interface ModelRequest {
  /** `provider/model`, or a bare name for the endpoint that the environment names. */
  readonly model: string;
  readonly system: string;
  readonly messages: ReadonlyArray<Message>;
  readonly tools: ReadonlyArray<ToolDefinition>;
}

export interface ModelReply {
  readonly _tag: "Reply";
  readonly message: AssistantMessage;
  readonly tokens: Tokens;
  /** The reply hit the output limit, so its last call may be incomplete. */
  readonly truncated: boolean;
}

/** A stream that succeeds ends with exactly one `Reply`. */
export type ModelEvent = { readonly _tag: "TextDelta"; readonly text: string } | ModelReply;

export interface ModelService {
  /** One request, with no retry. */
  readonly stream: (request: ModelRequest) => Stream.Stream<ModelEvent, ModelError>;
  /** The model's window in tokens, or a cautious guess for a model that no catalogue lists. */
  readonly contextWindow: (model: string) => Effect.Effect<number>;
}

/** A language model behind any provider. */
export class Model extends Context.Service<Model, ModelService>()("mouser/Model") {}
