import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
} from "@modelcontextprotocol/sdk/types.js";
import * as Effect from "effect/Effect";
import * as FiberSet from "effect/FiberSet";
import { makeRedact } from "../../src/secrets.ts";
import { MOUSE_VERSION } from "../../src/version.ts";
import type { ServedTool } from "./tool.ts";

// Clients commonly give up on a call after a minute without news.
const HEARTBEAT = "5 seconds";

const redact = makeRedact(process.env);

const result = (text: string, isError: boolean): CallToolResult => ({
  content: [{ type: "text", text: redact(text) }],
  ...(isError && { isError }),
});

const callTool = Effect.fnUntraced(function* (
  tool: ServedTool,
  input: unknown,
  notify: (progress: number, message: string) => Promise<void>,
): Effect.fn.Return<CallToolResult> {
  let count = 0;
  let latest = "Working";
  const progress = (status: string): Effect.Effect<void> =>
    Effect.ignore(
      Effect.tryPromise(() => {
        latest = status;
        return notify(++count, redact(status));
      }),
    );
  const heartbeat = Effect.forever(
    Effect.delay(
      Effect.suspend(() => progress(latest)),
      HEARTBEAT,
    ),
  );
  return yield* Effect.raceFirst(Effect.scoped(tool.handle(input, { progress })), heartbeat).pipe(
    Effect.match({ onSuccess: (text) => result(text, false), onFailure: ({ message }) => result(message, true) }),
    Effect.catchDefect((defect) => Effect.succeed(result(`internal error: ${defect}`, true))),
  );
});

/** Serves until the client closes standard input. Calls that are still running are then interrupted. */
export const serveTools = Effect.fnUntraced(function* (tools: ReadonlyArray<ServedTool>) {
  const run = yield* FiberSet.makeRuntimePromise();
  const server = new Server({ name: "mouser", version: MOUSE_VERSION }, { capabilities: { tools: {} } });

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map(({ name, description, readOnly, inputSchema }) => ({
      name,
      description,
      inputSchema: { properties: {}, ...inputSchema, type: "object" as const },
      annotations: { readOnlyHint: readOnly },
    })),
  }));

  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal, sendNotification }) => {
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool) throw new McpError(ErrorCode.InvalidParams, `unknown tool "${params.name}"`);
    const progressToken = params._meta?.progressToken;
    const notify = async (progress: number, message: string): Promise<void> => {
      if (progressToken === undefined) return;
      await sendNotification({ method: "notifications/progress", params: { progressToken, progress, message } });
    };
    return run(callTool(tool, params.arguments ?? {}, notify), { signal });
  });

  yield* Effect.acquireRelease(
    Effect.promise(() => server.connect(new StdioServerTransport())),
    () => Effect.promise(() => server.close()),
  );
  yield* Effect.callback<void>((resume) => {
    server.onclose = () => resume(Effect.void);
    process.stdin.once("end", server.onclose);
  });
}, Effect.scoped);
