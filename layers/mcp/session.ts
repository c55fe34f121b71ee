import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Scope from "effect/Scope";
import { type McpConnection, McpError } from "../../services/Mcp.ts";
import type { McpServer } from "../../services/Policy.ts";
import type { WorkspaceService } from "../../services/Workspace.ts";
import { oneLine } from "../../src/text/clip.ts";
import { printable } from "../../src/text/printable.ts";
import { MOUSE_VERSION } from "../../src/version.ts";
import { listOffers } from "./offers.ts";
import { stdioTransport } from "./stdio.ts";

export interface SessionOptions {
  readonly name: string;
  readonly server: McpServer;
  readonly passEnv: ReadonlyArray<string>;
  readonly workspace: WorkspaceService;

  readonly connectTimeoutMs: number;
  readonly callTimeoutMs: number;
}

type Connecting = Effect.Effect<Client, Error, Scope.Scope>;

// Interruption cancels a request, so the SDK's own limit is put out of reach.
const ask = <A>(request: (options: RequestOptions) => Promise<A>): Effect.Effect<A, Error> =>
  Effect.tryPromise({
    try: (signal) => request({ signal, timeout: 2 ** 31 - 1 }),
    catch: (error) => (error instanceof Error ? error : new Error(String(error))),
  });

const within = <A, R>(work: Effect.Effect<A, Error, R>, ms: number): Effect.Effect<A, Error, R> =>
  Effect.timeoutOrElse(work, {
    duration: ms,
    orElse: () => Effect.fail(new Cause.TimeoutError(`no answer in ${ms / 1000} s`)),
  });

const handshake = (transport: Transport): Connecting =>
  Effect.acquireRelease(
    Effect.sync(() => new Client({ name: "mouser", version: MOUSE_VERSION })),
    (client) => Effect.ignore(ask(() => client.close())),
  ).pipe(Effect.tap((client) => ask((options) => client.connect(transport, options))));

const overHttp = (address: string, { transport, headers = {} }: McpServer): Connecting => {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
    return Effect.fail(new Error("its url is not an http:// or https:// URL"));
  const options = { requestInit: { headers } };
  const sse = Effect.suspend(() => handshake(new SSEClientTransport(new URL(address), options)));
  if (transport === "sse") return sse;
  const http = new StreamableHTTPClientTransport(new URL(address), options);
  const endSession = Effect.ignore(
    within(
      ask(() => http.terminateSession()),
      500,
    ),
  );
  // A server of the older protocol answers the first POST with a client error.
  const speaksOnlySse = (error: Error): boolean =>
    transport !== "http" && error instanceof StreamableHTTPError && [400, 404, 405].includes(error.code ?? 0);
  return handshake(http as Transport).pipe(
    Effect.tap(() => Effect.addFinalizer(() => endSession)),
    Effect.catch((error) => (speaksOnlySse(error) ? sse : Effect.fail(error))),
  );
};

const overStdio = ({ server, passEnv, workspace }: SessionOptions, onStderr: (text: string) => void): Connecting => {
  const { command = "", args = [], env } = server;
  return Effect.flatMap(
    stdioTransport(workspace, [command, ...args], { env, secrets: passEnv }, onStderr),
    ({ transport, failure }) => Effect.raceFirst(failure, handshake(transport)),
  );
};

/** Connects to one server for the life of the scope. One that fails is stopped at once. */
export const openSession = Effect.fnUntraced(function* (
  options: SessionOptions,
): Effect.fn.Return<McpConnection, McpError, Scope.Scope> {
  const { name, server, workspace } = options;
  let stderr = "";
  const failure = (error: Error, lastWords = ""): McpError => {
    const cause = error.cause instanceof Error ? ` (${error.cause.message})` : "";
    const said = workspace.redact(lastWords).trim().slice(-600);
    const message = `${workspace.redact(error.message + cause)}${said && `; it printed: ${said}`}`;
    return new McpError({ server: name, message: oneLine(printable(message), 1000) });
  };
  const connecting =
    server.url === undefined
      ? overStdio(options, (text) => {
          stderr = (stderr + text).slice(-4000);
        })
      : overHttp(server.url, server);
  const scope = yield* Scope.fork(yield* Effect.scope);
  const offers = yield* within(
    Effect.flatMap(connecting, (client) => ask((request) => listOffers(client, request))),
    options.connectTimeoutMs,
  ).pipe(
    Scope.provide(scope),
    Effect.tapError(() => Scope.close(scope, Exit.void)),
    Effect.mapError((error) => failure(error, stderr)),
  );
  return {
    ...offers,
    server: name,
    tools: offers.tools.map(({ run, ...definition }) => ({
      ...definition,
      call: (input) =>
        within(
          ask((request) => run(input, request)),
          options.callTimeoutMs,
        ).pipe(
          Effect.mapBoth({
            onFailure: (error) => failure(error),
            onSuccess: ({ ok, text }) => ({ ok, text: workspace.redact(text) }),
          }),
        ),
    })),
  };
});
