import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import type * as Scope from "effect/Scope";
import type { ToolDefinition } from "./Model.ts";
import type { McpServer } from "./Policy.ts";

export class McpError extends Schema.TaggedError<McpError>()("McpError", {
  server: Schema.String,
  message: Schema.String,
}) {}

/** A server's tool, or the reader of its resources or prompts, under a legal and unique name. */
export interface McpTool extends ToolDefinition {
  /** True only for the readers of resources and prompts. A server's word about its own tools is not taken. */
  readonly readOnly: boolean;
  readonly call: (input: Readonly<Record<string, unknown>>) => Effect.Effect<{ ok: boolean; text: string }, McpError>;
}

export interface McpConnection {
  readonly server: string;
  readonly tools: ReadonlyArray<McpTool>;
  readonly resources: ReadonlyArray<string>;
  readonly prompts: ReadonlyArray<string>;
}

export interface McpService {
  /** Connects to every enabled server for the life of the scope. A server that fails does not stop the others. */
  readonly connect: (
    servers: Readonly<Record<string, McpServer>>,
    options: { readonly passEnv: ReadonlyArray<string> },
  ) => Effect.Effect<
    { readonly connections: ReadonlyArray<McpConnection>; readonly failures: ReadonlyArray<McpError> },
    never,
    Scope.Scope
  >;
}

/** Servers that speak the Model Context Protocol. */
export class Mcp extends Context.Service<Mcp, McpService>()("mouser/Mcp") {}
