import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Mcp, McpError, type McpTool } from "../../services/Mcp.ts";
import { connectAll } from "./connect.ts";

/** A server's tools by name, each a function from its input to its text. */
export type ScriptedMcpServer = Readonly<Record<string, (input: Readonly<Record<string, unknown>>) => string>>;

const toolsOf = (server: ScriptedMcpServer): Array<McpTool> =>
  Object.entries(server).map(([name, answer]) => ({
    readOnly: false,
    name,
    description: `The scripted tool ${name}.`,
    parameters: { type: "object", properties: {} },
    call: (input) => Effect.sync(() => ({ ok: true, text: answer(input) })),
  }));

/** Servers that follow a script. One that the policy names and the script does not is dead. */
export const layerScriptedMcp = (script: Readonly<Record<string, ScriptedMcpServer>> = {}): Layer.Layer<Mcp> =>
  Layer.succeed(Mcp, {
    connect: connectAll((server) =>
      script[server]
        ? Effect.succeed({ server, tools: toolsOf(script[server]), resources: [], prompts: [] })
        : Effect.fail(new McpError({ server, message: "the script has no such server" })),
    ),
  });
