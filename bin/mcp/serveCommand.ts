import * as Command from "effect/cli/Command";
import * as Effect from "effect/Effect";

export const mcpServeCommand = Command.make("serve", {}, () =>
  Effect.flatMap(
    Effect.promise(() => Promise.all([import("./server.ts"), import("./tools.ts")])),
    ([{ serveTools }, { TOOLS }]) => serveTools(TOOLS),
  ),
).pipe(Command.withDescription("Offer Mouser's tools to an agent, as an MCP server on standard input and output"));
