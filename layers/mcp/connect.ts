import * as Effect from "effect/Effect";
import * as Order from "effect/Order";
import type * as Scope from "effect/Scope";
import type { McpConnection, McpError, McpService } from "../../services/Mcp.ts";
import type { McpServer } from "../../services/Policy.ts";
import { makeNamer } from "./names.ts";

/** Connects to one server. Its tools have the names that the server gave them. */
export type Open = (
  name: string,
  server: McpServer,
  passEnv: ReadonlyArray<string>,
) => Effect.Effect<McpConnection, McpError, Scope.Scope>;

/** Opens the enabled servers at once. Tools are sorted, since a change in their order would miss the prompt cache. */
export const connectAll = (open: Open): McpService["connect"] =>
  Effect.fnUntraced(function* (servers, { passEnv }) {
    const enabled = Object.entries(servers).filter(([, server]) => !server.disabled);
    const results = yield* Effect.forEach(
      enabled.sort(([a], [b]) => Order.String(a, b)),
      ([name, server]) => Effect.result(open(name, server, passEnv)),
      { concurrency: "unbounded" },
    );
    const nameOf = makeNamer();
    const named = (connection: McpConnection): McpConnection => ({
      ...connection,
      tools: connection.tools
        .toSorted((a, b) => Order.String(a.name, b.name))
        .map((tool) => ({ ...tool, name: nameOf(connection.server, tool.name) })),
    });
    return {
      connections: results.flatMap((result) => (result._tag === "Success" ? [named(result.success)] : [])),
      failures: results.flatMap((result) => (result._tag === "Failure" ? [result.failure] : [])),
    };
  });
