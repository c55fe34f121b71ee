import type * as acp from "@agentclientprotocol/sdk";
import * as Effect from "effect/Effect";
import * as Queue from "effect/Queue";
import type * as Scope from "effect/Scope";
import { EngineError, type EngineEvent, type Mode } from "../../../services/Engine.ts";
import type { Agent } from "./agent.ts";
import { answerWith, type Gate } from "./permissions.ts";
import type { Session } from "./session.ts";
import { Transcript } from "./transcript.ts";

export interface TurnSetting {
  readonly agent: Agent;
  readonly session: Session;
  readonly mode: Mode;
  readonly gate: Gate;
  readonly idleTimeoutSec: number;
  readonly redact: (text: string) => string;
  readonly emit: (events: ReadonlyArray<EngineEvent>) => Effect.Effect<void>;
}

/** All that the agent sends goes through one queue, so it is handled in the order in which it was sent. */
type Message =
  | { readonly _tag: "Update"; readonly update: acp.SessionUpdate }
  | {
      readonly _tag: "Permission";
      readonly request: acp.RequestPermissionRequest;
      readonly answer: (response: acp.RequestPermissionResponse) => void;
    }
  | { readonly _tag: "Stop"; readonly reason: acp.StopReason };

// The protocol cannot say why a call was refused, and some agents end their turn at a refusal.
const MOST_EXPLANATIONS = 5;

/** Sends one prompt, and follows the agent until it stops. */
export const promptAgent = Effect.fnUntraced(function* (
  { agent, session, mode, gate, idleTimeoutSec, redact, emit }: TurnSetting,
  prompt: string,
): Effect.fn.Return<void, EngineError, Scope.Scope> {
  const inbox = yield* Queue.unbounded<Message, EngineError>();
  yield* Effect.acquireRelease(
    Effect.sync(() =>
      agent.listeners.set(session.id, {
        update: ({ update }) => void Queue.offerUnsafe(inbox, { _tag: "Update", update }),
        permission: (request) =>
          new Promise((answer) => Queue.offerUnsafe(inbox, { _tag: "Permission", request, answer })),
      }),
    ),
    () => Effect.sync(() => agent.listeners.delete(session.id)),
  );
  const send = (text: string): Effect.Effect<unknown, never, Scope.Scope> =>
    agent.request("session/prompt", { sessionId: session.id, prompt: [{ type: "text", text }] }).pipe(
      // The SDK settles a request ahead of the notifications that came just before its answer.
      Effect.tap(() => Effect.yieldNow),
      Effect.matchEffect({
        onSuccess: (response) => Queue.offer(inbox, { _tag: "Stop", reason: response?.stopReason }),
        onFailure: (error) => Queue.fail(inbox, error),
      }),
      Effect.forkScoped,
    );
  yield* send(prompt);

  const transcript = new Transcript(session, redact);
  const asked = new Set<string>();
  const refusals: Array<string> = [];
  let explanations = 0;
  const warn = (message: string): Effect.Effect<void> =>
    emit([{ _tag: "Notice", level: "warn", message: redact(message) }]);
  const unlessIdle = Effect.timeoutOrElse(Queue.take(inbox), {
    duration: `${idleTimeoutSec} seconds`,
    orElse: () => new EngineError({ reason: "Transient", message: `the agent was silent for ${idleTimeoutSec} s` }),
  });
  const breach = ({ message }: { readonly message: string }): EngineError =>
    new EngineError({
      reason: "Failed",
      message: redact(
        `the agent made a call without asking, and was stopped. Set it to ask for permission. ${message}`,
      ),
    });

  while (true) {
    const message = yield* transcript.isRunningTool ? Queue.take(inbox) : unlessIdle;
    if (message._tag === "Stop" && refusals.length > 0 && !transcript.hasReply && ++explanations <= MOST_EXPLANATIONS) {
      yield* send(`${refusals.splice(0).join("\n")}\nGo on.`);
    } else if (message._tag === "Stop") {
      if (message.reason !== "end_turn") yield* warn(`The agent stopped early: ${message.reason}.`);
      return yield* emit(transcript.finish());
    } else if (message._tag === "Permission") {
      const call = transcript.merge({ ...message.request.toolCall, status: null });
      // A read whose path is told only later is judged again when it ends.
      if (call.kind !== "read" || call.locations) asked.add(call.toolCallId);
      const refusal = yield* Effect.match(gate.admit(call, mode), {
        onSuccess: () => undefined,
        onFailure: ({ message }) => redact(`Refused ${call.title ?? "a call"}. ${message}`),
      });
      if (refusal) {
        refusals.push(refusal);
        yield* warn(refusal);
      }
      message.answer(answerWith(message.request.options, refusal === undefined));
    } else {
      const events = transcript.read(message.update);
      for (const event of events) {
        if (event._tag === "ToolEnd" && event.ok && !asked.has(event.tool.id))
          yield* Effect.mapError(gate.audit(transcript.merge({ toolCallId: event.tool.id }), mode), breach);
      }
      yield* emit(events);
    }
  }
}, Effect.scoped);
