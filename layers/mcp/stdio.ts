import { deserializeMessage, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Option from "effect/Option";
import * as Queue from "effect/Queue";
import type * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import type { ExecOptions, WorkspaceError, WorkspaceService } from "../../services/Workspace.ts";
import { toBytes, toText } from "../../src/text/bytes.ts";
import { stdoutLines } from "../../src/workspace/commands.ts";

// Servers print banners and logs among their messages.
const parseLine = Option.liftThrowable(deserializeMessage);

export interface StdioServer {
  readonly transport: Transport;
  /** Fails if the server cannot be started, and otherwise never ends. */
  readonly failure: Effect.Effect<never, WorkspaceError>;
}

/** Starts a server in the workspace, so that its process tree ends with the scope, or with Mouser. */
export const stdioTransport = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  argv: ReadonlyArray<string>,
  options: ExecOptions,
  onStderr: (text: string) => void,
): Effect.fn.Return<StdioServer, never, Scope.Scope> {
  const input = yield* Queue.unbounded<Uint8Array, Cause.Done>();
  let running = true;
  const transport: Transport = {
    start: async () => {},
    send: async (message) => {
      if (!running) throw new Error("the server has exited");
      Queue.offerUnsafe(input, toBytes(serializeMessage(message)));
    },
    close: async () => transport.onclose?.(),
  };
  const server = yield* workspace.exec(argv, { ...options, stdin: Stream.fromQueue(input) }).pipe(
    Stream.tap((event) => Effect.sync(() => event._tag === "Stderr" && onStderr(toText(event.bytes)))),
    stdoutLines,
    Stream.runForEach((line) =>
      Effect.sync(() => Option.map(parseLine(line), (message) => transport.onmessage?.(message))),
    ),

    Effect.andThen(
      Effect.sync(() => {
        running = false;
        transport.onclose?.();
      }),
    ),
    Effect.forkScoped,
  );
  // The end of its input asks a server to stop, and it gets a moment to do so.
  yield* Effect.addFinalizer(() =>
    Effect.andThen(Queue.end(input), Effect.timeoutOption(Fiber.await(server), "200 millis")),
  );
  return { transport, failure: Effect.andThen(Fiber.join(server), Effect.never) };
});
