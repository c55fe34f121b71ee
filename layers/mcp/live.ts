import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Mcp } from "../../services/Mcp.ts";
import { Workspace } from "../../services/Workspace.ts";
import { connectAll } from "./connect.ts";

export interface McpOptions {
  /** For a server to start and list what it has. 30 seconds by default. */
  readonly connectTimeoutMs?: number | undefined;
  /** For one call. Two minutes by default. */
  readonly callTimeoutMs?: number | undefined;
}

export const layerMcpWith = ({
  connectTimeoutMs = 30_000,
  callTimeoutMs = 120_000,
}: McpOptions): Layer.Layer<Mcp, never, Workspace> =>
  Layer.effect(
    Mcp,
    Effect.map(Workspace, (workspace) => ({
      connect: connectAll((name, server, passEnv) =>
        Effect.flatMap(
          Effect.promise(() => import("./session.ts")),
          ({ openSession }) => openSession({ name, server, passEnv, workspace, connectTimeoutMs, callTimeoutMs }),
        ),
      ),
    })),
  );

/** Real servers, over stdio, SSE or streamable HTTP. The SDK loads only if one is enabled. */
export const layerMcp: Layer.Layer<Mcp, never, Workspace> = layerMcpWith({});
