import { deserializeMessage, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Option from "effect/Option";
import type * as PlatformError from "effect/PlatformError";
import * as ChildProcess from "effect/process/ChildProcess";
import * as ChildProcessSpawner from "effect/process/ChildProcessSpawner";
import * as Queue from "effect/Queue";
import type * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import { toBytes } from "../../src/text/bytes.ts";
import type { Environment } from "../workspace/localExec.ts";
import { makeReaper } from "../workspace/reaper.ts";

export interface StdioServer {
  readonly command: string;
  readonly args: ReadonlyArray<string>;
  readonly cwd: string;
  readonly env: Environment;
  readonly onStderr: (text: string) => void;
}

// Servers print banners and logs among their messages.
const parseLine = Option.liftThrowable(deserializeMessage);

/** Starts a server whose process tree ends with the scope, or with Mouser. The SDK's own transport ensures neither. */
export const stdioTransport = Effect.fnUntraced(function* (
  server: StdioServer,
): Effect.fn.Return<Transport, PlatformError.PlatformError, ChildProcessSpawner.ChildProcessSpawner | Scope.Scope> {
  const spawner = yield* ChildProcessSpawner.ChildProcessSpawner;
  const reaper = yield* makeReaper;
  const input = yield* Queue.unbounded<Uint8Array, Cause.Done>();
  const child = yield* spawner.spawn(
    ChildProcess.make(server.command, server.args, {
      cwd: server.cwd,
      env: { ...server.env, [reaper.variable]: "mcp" },
      stdin: Stream.fromQueue(input),
      forceKillAfter: "300 millis",
    }),
  );
  yield* reaper.watch(child.pid);
  const exited = Effect.ignore(child.exitStatus);
  // The end of its input asks a server to stop, and it gets a moment to do so.
  yield* Effect.addFinalizer(() => Effect.andThen(Queue.end(input), Effect.timeoutOption(exited, "200 millis")));

  let running = true;
  const transport: Transport = {
    start: async () => {},
    send: async (message) => {
      if (!running) throw new Error("the server has exited");
      Queue.offerUnsafe(input, toBytes(serializeMessage(message)));
    },
    close: async () => transport.onclose?.(),
  };
  const stderr = yield* Stream.decodeText(child.stderr).pipe(
    Stream.runForEach((text) => Effect.sync(() => server.onStderr(text))),
    Effect.ignore,
    Effect.forkScoped,
  );
  yield* Stream.splitLines(Stream.decodeText(child.stdout)).pipe(
    Stream.map(parseLine),
    Stream.filter(Option.isSome),
    Stream.runForEach(({ value }) => Effect.sync(() => transport.onmessage?.(value))),
    Effect.ignore,
    // What it last wrote to standard error says why it stopped.
    Effect.andThen(Effect.timeoutOption(Fiber.join(stderr), "1 second")),
    Effect.andThen(
      Effect.sync(() => {
        running = false;
        transport.onclose?.();
      }),
    ),
    Effect.forkScoped,
  );
  return transport;
});
