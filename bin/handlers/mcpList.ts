import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import { layerMcp } from "../../layers/mcp/live.ts";
import { Mcp, type McpConnection } from "../../services/Mcp.ts";
import type { PolicyError } from "../../services/Policy.ts";
import { Workspace, type WorkspaceError } from "../../services/Workspace.ts";
import { loadPolicy } from "../../src/policy/load.ts";
import { oneLine } from "../../src/text/clip.ts";
import { printable } from "../../src/text/printable.ts";
import type { WorkspaceFlags } from "../flags.ts";
import { printErr, printOut } from "../output.ts";
import { openProject } from "../wiring/project.ts";

const listing = ({ server, tools, resources, prompts }: McpConnection): string =>
  [
    server,
    ...tools.map(({ name, description }) => `  tool      ${name}  ${oneLine(description, 70)}`),
    ...resources.map((uri) => `  resource  ${uri}`),
    ...prompts.map((name) => `  prompt    ${name}`),
  ].join("\n");

export const mcpList = Effect.fnUntraced(function* (
  flags: WorkspaceFlags,
): Effect.fn.Return<void, WorkspaceError | PolicyError, Scope.Scope> {
  const { workspace } = yield* openProject(flags);
  const policy = yield* loadPolicy(workspace);
  const mcp = Context.get(yield* Layer.build(Layer.provide(layerMcp, Layer.succeed(Workspace, workspace))), Mcp);
  const { connections, failures } = yield* mcp.connect(policy.mcpServers, policy);
  for (const connection of connections) yield* printOut(printable(listing(connection)));
  for (const { server, message } of failures)
    yield* printErr(printable(`mouser: MCP server ${server} is left out: ${message}`));
  if (connections.length + failures.length === 0) yield* printErr("The policy has no MCP server that is enabled.");
}, Effect.scoped);
