import * as acp from "@agentclientprotocol/sdk";
import type * as Cause from "effect/Cause";
import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Formatter from "effect/Formatter";
import * as Queue from "effect/Queue";
import * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import { EngineError } from "../../../services/Engine.ts";
import type { ExecEvent, WorkspaceService } from "../../../services/Workspace.ts";
import { classifyInferenceFailure } from "../../../src/failures.ts";
import { toBytes, toText } from "../../../src/text/bytes.ts";
import { oneLine } from "../../../src/text/clip.ts";
import { MOUSE_VERSION } from "../../../src/version.ts";
import { bashArgv, stdoutLines } from "../../../src/workspace/commands.ts";
import type { Environment } from "../../workspace/variables.ts";

/** Hears the agent during a turn. */
export interface Listener {
  readonly update: (notification: acp.SessionNotification) => void;
  readonly permission: (request: acp.RequestPermissionRequest) => Promise<acp.RequestPermissionResponse>;
}

export interface Agent {
  readonly about: acp.InitializeResponse;
  readonly request: <Method extends acp.AgentRequestMethod>(
    method: Method,
    params: acp.AgentRequestParamsByMethod[Method],
  ) => Effect.Effect<acp.AgentRequestResponsesByMethod[Method], EngineError>;
  readonly cancel: (sessionId: string) => Effect.Effect<void>;
  /** By session. A session with no listener is refused every permission. */
  readonly listeners: Map<string, Listener>;
  readonly isAlive: () => boolean;
}

const START_SECONDS = 60;
const AUTH_REQUIRED = -32000;
const NOT_RUNNABLE = [126, 127];

const reasonOf = (error: acp.RequestError): EngineError["reason"] => {
  if (error.code === AUTH_REQUIRED) return "Auth";
  return ({ transient: "Transient", model_route: "ModelRoute", other: "Failed" } as const)[
    classifyInferenceFailure(error.message, error.data)
  ];
};

/** Starts an agent in the workspace and greets it. It ends with the scope, and so does all that it started. */
export const startAgent = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  command: string,
  env: Environment,
): Effect.fn.Return<Agent, EngineError, Scope.Scope> {
  const failure = (reason: EngineError["reason"], what: string): EngineError =>
    new EngineError({ reason, message: oneLine(workspace.redact(`the agent \`${command}\` ${what}`), 1000) });
  const input = yield* Queue.unbounded<Uint8Array, Cause.Done>();
  const output = new TransformStream<Uint8Array, Uint8Array>();
  const writer = output.writable.getWriter();
  const listeners = new Map<string, Listener>();
  const connection = acp
    .client({ name: "mouser" })
    .onNotification("session/update", ({ params }) => listeners.get(params.sessionId)?.update(params))
    .onRequest(
      "session/request_permission",
      ({ params }) => listeners.get(params.sessionId)?.permission(params) ?? { outcome: { outcome: "cancelled" } },
    )
    .connect(
      acp.ndJsonStream(new WritableStream({ write: (bytes) => void Queue.offerUnsafe(input, bytes) }), output.readable),
    );
  yield* Effect.addFinalizer(() => Effect.sync(() => connection.close()));

  const death = yield* Deferred.make<never, EngineError>();
  let [said, code] = ["", 0];
  const note = (event: ExecEvent): void => {
    if (event._tag === "Exit") code = event.code;
    else if (event._tag === "Stderr") said = workspace.redact(said + toText(event.bytes)).slice(-500);
  };
  const background = yield* Scope.fork(yield* Effect.scope);
  const process = yield* workspace
    .exec(bashArgv(command), { env, stdin: Stream.fromQueue(input), secrets: "all", background })
    .pipe(
      Stream.tap((event) => Effect.sync(() => note(event))),
      stdoutLines,
      // Agents print banners and logs among their messages.
      Stream.filter((line) => /^\s*\{.*"jsonrpc"/s.test(line)),
      Stream.runForEach((line) => Effect.ignore(Effect.tryPromise(() => writer.write(toBytes(`${line}\n`))))),
      Effect.match({
        onFailure: ({ message }) => failure("Failed", `stopped: ${message}`),
        onSuccess: () =>
          failure(NOT_RUNNABLE.includes(code) ? "NotFound" : "Failed", `exited with ${code}${said && `: ${said}`}`),
      }),
      // The answers that it gave before it ended are delivered first.
      Effect.tap(() => Effect.sleep("20 millis")),
      Effect.flatMap((error) => Deferred.fail(death, error)),
      Effect.forkScoped,
    );
  // The end of its input asks an agent to stop, and it gets a moment to save its sessions.
  yield* Effect.addFinalizer(() =>
    Effect.andThen(Queue.end(input), Effect.timeoutOption(Fiber.await(process), "200 millis")),
  );

  const request: Agent["request"] = (method, params) =>
    Effect.tryPromise({
      try: () => connection.agent.request(method, params),
      catch: (error) =>
        error instanceof acp.RequestError
          ? failure(
              reasonOf(error),
              `failed at ${method}: ${error.message} ${error.data ? Formatter.format(error.data) : ""}`,
            )
          : failure("Failed", `failed at ${method}: ${error instanceof Error ? error.message : String(error)}`),
    }).pipe(Effect.raceFirst(Deferred.await(death)));

  const clientInfo = { name: "mouser", version: MOUSE_VERSION };
  const about = yield* Effect.timeoutOrElse(
    request("initialize", { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {}, clientInfo }),
    {
      duration: `${START_SECONDS} seconds`,
      orElse: () => failure("Failed", `did not answer in ${START_SECONDS} s. Does it speak the Agent Client Protocol?`),
    },
  );
  if (about?.protocolVersion !== acp.PROTOCOL_VERSION)
    return yield* failure(
      "Failed",
      `speaks version ${about?.protocolVersion} of the protocol, and Mouser speaks ${acp.PROTOCOL_VERSION}`,
    );
  return {
    about,
    request,
    listeners,
    cancel: (sessionId) =>
      Effect.ignore(Effect.tryPromise(() => connection.agent.notify("session/cancel", { sessionId }))),
    isAlive: () => !Deferred.isDoneUnsafe(death) && !connection.signal.aborted,
  };
});
