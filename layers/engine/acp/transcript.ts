import type * as acp from "@agentclientprotocol/sdk";
import * as Predicate from "effect/Predicate";
import * as Rec from "effect/Record";
import type { EngineEvent, ToolUse } from "../../../services/Engine.ts";
import { NO_TOKENS } from "../../../services/Tokens.ts";
import { diffOf } from "../../../src/agent/tools/textFile.ts";
import type { Session } from "./session.ts";

export type Call = acp.ToolCallUpdate;

// The protocol's kinds, by the names of the tools that front ends know.
const TOOL_NAMES: Partial<Record<acp.ToolKind, string>> = { execute: "bash", read: "read_file", edit: "edit_file" };

export const nameOf = ({ kind, name }: Call): string => (kind && TOOL_NAMES[kind]) ?? name ?? kind ?? "other";

export const diffsOf = ({ content }: Call): string =>
  (content ?? [])
    .flatMap((part) => (part.type === "diff" ? diffOf(part.path, part.oldText ?? "", part.newText) : []))
    .join("");

const outputOf = ({ content }: Call): string =>
  (content ?? [])
    .flatMap((part) => (part.type === "content" && part.content.type === "text" ? part.content.text : []))
    .join("\n");

// OpenCode asks about a read with an empty input and no locations, though it has told both before.
const saysSomething = (value: unknown): boolean =>
  Predicate.isNotNullish(value) && (typeof value !== "object" || Object.keys(value).length > 0);

/**
 * Turns one turn's updates into the engine's events. The protocol has no steps, so one is counted
 * whenever the last running tool call ends, and one for the reply.
 */
export class Transcript {
  readonly #calls = new Map<string, Call>();
  readonly #running = new Map<string, "waiting" | "shown">();
  readonly #session: Session;
  readonly #redact: (text: string) => string;
  #text = "";
  #messageId: string | null | undefined;
  #inStep = false;
  #ranCommand = false;
  #cost = 0;

  constructor(session: Session, redact: (text: string) => string) {
    this.#session = session;
    this.#redact = redact;
  }

  get isRunningTool(): boolean {
    return this.#running.size > 0;
  }

  get hasReply(): boolean {
    return this.#text.trim() !== "";
  }

  /** An update holds only what has changed. This gives all that is known of its call. */
  merge(update: Call): Call {
    const call = {
      ...this.#calls.get(update.toolCallId),
      ...Rec.filter({ ...update } as Record<string, unknown>, saysSomething),
    } as Call;
    this.#calls.set(call.toolCallId, call);
    return call;
  }

  read(update: acp.SessionUpdate): ReadonlyArray<EngineEvent> {
    switch (update.sessionUpdate) {
      case "agent_message_chunk": {
        if (update.content.type !== "text") return [];
        const earlier = update.messageId === this.#messageId ? [] : this.#flush();
        this.#messageId = update.messageId;
        this.#text += update.content.text;
        return [...earlier, ...this.#begin(), { _tag: "TextDelta", text: this.#redact(update.content.text) }];
      }
      case "tool_call":
      case "tool_call_update":
        return this.#follow(update);
      case "usage_update":
        if (update.cost?.currency === "USD") {
          this.#cost += update.cost.amount - (this.#session.cost ?? update.cost.amount);
          this.#session.cost = update.cost.amount;
        }
        return [];
      case "config_option_update":
        this.#session.options = update.configOptions;
        return [];
      default:
        return [];
    }
  }

  finish(): ReadonlyArray<EngineEvent> {
    // A call that was never said to have ended may still have run a command.
    const unfinished = this.isRunningTool ? [this.#step(false)] : [];
    return [...unfinished, ...this.#begin(), ...this.#flush(), this.#step(true)];
  }

  #follow(update: Call & { readonly sessionUpdate: string }): ReadonlyArray<EngineEvent> {
    const id = update.toolCallId;
    const state = this.#running.get(id);
    if (
      state === undefined &&
      update.sessionUpdate === "tool_call_update" &&
      /completed|failed/.test(this.#calls.get(id)?.status ?? "")
    )
      return [];
    const call = this.merge(update);
    const input = JSON.parse(this.#redact(JSON.stringify(call.rawInput ?? { description: call.title })));
    const tool: ToolUse = { id, name: nameOf(call), input };
    const events = state === undefined ? [...this.#begin(), ...this.#flush()] : [];
    // A pending call's input is still being written.
    const isUnderWay = call.status !== undefined && call.status !== "pending";
    if (isUnderWay && state !== "shown") events.push({ _tag: "ToolStart", tool });
    this.#running.set(id, isUnderWay || state === "shown" ? "shown" : "waiting");
    this.#ranCommand ||= ["execute", "other", undefined, null].includes(call.kind);
    if (call.status !== "completed" && call.status !== "failed") return events;

    this.#running.delete(id);
    const [output, diff] = [this.#redact(outputOf(call)), this.#redact(diffsOf(call)) || undefined];
    events.push({ _tag: "ToolEnd", tool, ok: call.status === "completed", output, diff });
    return this.isRunningTool ? events : [...events, this.#step(false)];
  }

  #begin(): Array<EngineEvent> {
    if (this.#inStep) return [];
    this.#inStep = true;
    return [{ _tag: "StepStart" }];
  }

  #flush(): Array<EngineEvent> {
    const text = this.#redact(this.#text);
    this.#text = "";
    return text === "" ? [] : [{ _tag: "Text", text }];
  }

  #step(final: boolean): EngineEvent {
    const event: EngineEvent = {
      _tag: "Step",
      tokens: { ...NO_TOKENS, cost: this.#cost },
      final,
      ranCommand: this.#ranCommand,
    };
    [this.#inStep, this.#ranCommand, this.#cost] = [false, false, 0];
    return event;
  }
}
