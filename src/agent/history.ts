import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import type { Mode } from "../../services/Engine.ts";
import type { Message, ToolCall } from "../../services/Model.ts";
import type { SessionEntry, SessionError, SessionLog } from "../../services/Sessions.ts";

export const CHARS_PER_TOKEN = 4;

export const charsOf = (message: Message): number =>
  message.text.length +
  (message.role === "assistant" ? message.calls.reduce((sum, call) => sum + call.arguments.length + 40, 0) : 0) +
  16;

/** What the model sees of a session. It only grows, until a compaction. */
export class History {
  readonly #log: SessionLog;
  #messages: Array<Message> = [];
  #chars = 0;
  /** What the provider last counted, less the estimate at that time. */
  #correction = 0;
  system: string | undefined;
  mode: Mode | undefined;
  /** The latest thing that the user or the loop asked for. */
  prompt = "";

  constructor(log: SessionLog) {
    this.#log = log;
    for (const entry of log.entries) this.#apply(entry);
  }

  get messages(): ReadonlyArray<Message> {
    return this.#messages;
  }

  get tokens(): number {
    return Math.ceil(this.#chars / CHARS_PER_TOKEN) + this.#correction;
  }

  /** Calls of the last step that have no result, because the process ended first. */
  get unanswered(): ReadonlyArray<ToolCall> {
    const at = this.#messages.findLastIndex(({ role }) => role !== "tool");
    const last = this.#messages[at];
    const answered = this.#messages.slice(at + 1).map((message) => message.role === "tool" && message.callId);
    return last?.role === "assistant" ? last.calls.filter(({ id }) => !answered.includes(id)) : [];
  }

  /** Whether the last three steps made the same calls. */
  get isRepeating(): boolean {
    const steps = this.#messages
      .slice(-12)
      .flatMap((message) =>
        message.role === "assistant" ? [message.calls.map((call) => call.name + call.arguments).join()] : [],
      );
    return steps.length >= 3 && steps.slice(-3).every((step) => step === steps.at(-1));
  }

  calibrate(countedTokens: number): void {
    this.#correction = Math.max(0, countedTokens - (this.tokens - this.#correction));
  }

  record(entry: SessionEntry): Effect.Effect<void, SessionError> {
    return Effect.map(this.#log.append(entry), () => this.#apply(entry));
  }

  readonly add = (message: Message): Effect.Effect<void, SessionError> => this.record({ type: "message", message });

  #apply(entry: SessionEntry): void {
    if (entry.type === "turn") {
      this.mode = entry.mode;
      this.system = entry.system ?? this.system;
    } else if (entry.type === "message") {
      this.#messages.push(entry.message);
      this.#chars += charsOf(entry.message);
      if (entry.message.role === "user") this.prompt = entry.message.text;
    } else if (entry.type === "compaction") {
      this.#messages = [{ role: "user", text: entry.text }, ...Arr.takeRight(this.#messages, entry.kept)];
      this.#chars = this.#messages.reduce((sum, message) => sum + charsOf(message), 0);
      this.#correction = 0;
    }
  }
}
