import * as Effect from "effect/Effect";
import type { Message, ModelError, ModelService } from "../../services/Model.ts";
import type { Policy } from "../../services/Policy.ts";
import type { SessionError } from "../../services/Sessions.ts";
import { buildCompactedPrompt, SUMMARY_SYSTEM_PROMPT } from "../prompts/modes.ts";
import { clip } from "../text/clip.ts";
import { plural } from "../text/words.ts";
import type { Emit } from "./calls.ts";
import { CHARS_PER_TOKEN, charsOf, type History } from "./history.ts";
import { requestReply } from "./request.ts";

/** The share of a model's window at which history is compacted. The rest is room for a reply and its results. */
const FULL = 0.8;

// No window is smaller than this, so shorter histories do not need the catalogue.
const SURELY_FITS = 3000;

export interface CompactionSettings {
  readonly model: ModelService;
  readonly modelName: string;
  readonly policy: Policy;
  readonly task: string;
  readonly emit: Emit;
}

/** How many of the newest messages fit in these limits. A result is never parted from its call. */
export const keptCount = (
  messages: ReadonlyArray<Message>,
  limits: { readonly tokens: number; readonly messages: number },
): number => {
  let kept = 0;
  let room = limits.tokens * CHARS_PER_TOKEN;
  for (const [index, message] of messages.slice(1).reverse().entries()) {
    room -= charsOf(message);
    if (room < 0 || index >= limits.messages) break;
    if (message.role === "assistant") kept = index + 1;
  }
  return kept;
};

const transcriptOf = (messages: ReadonlyArray<Message>): string =>
  messages
    .map((message) => {
      const calls =
        message.role === "assistant"
          ? message.calls.map((call) => `\n${call.name} ${clip(call.arguments, { head: 600, tail: 0 })}`)
          : [];
      return `[${message.role}] ${message.role === "tool" ? clip(message.text, { head: 700, tail: 700 }) : message.text}${calls.join("")}`;
    })
    .join("\n\n");

/** Replaces the older part of the history with one message: the task, a summary, and the latest request. */
export const compact = Effect.fnUntraced(function* (
  history: History,
  { model, modelName, policy, task, emit }: CompactionSettings,
  limit: number,
): Effect.fn.Return<void, ModelError | SessionError> {
  const { messages } = history;
  const kept = keptCount(messages, { tokens: limit / 4, messages: (policy.context.maxMessages ?? Infinity) / 2 - 1 });
  const dropped = messages.slice(0, messages.length - kept);
  const room = Math.floor((limit * CHARS_PER_TOKEN) / 8);
  const text = clip(transcriptOf(dropped), { head: room, tail: 3 * room });
  const request = {
    model: modelName,
    system: SUMMARY_SYSTEM_PROMPT,
    messages: [{ role: "user", text } as const],
    tools: [],
  };
  const summary = yield* requestReply(model, request, (event) =>
    event._tag === "Notice" ? emit(event) : Effect.void,
  ).pipe(
    Effect.tap(({ tokens }) => emit({ _tag: "Usage", tokens })),
    Effect.map(({ message }) => clip(message.text, { head: room, tail: 0 })),
    // The work is still on disk, so the run can go on without a summary.
    Effect.catchIf(
      ({ reason }) => reason === "ContextOverflow" || reason === "Rejected",
      () => Effect.succeed(""),
    ),
  );
  yield* history.record({ type: "compaction", text: buildCompactedPrompt(task, summary, history.prompt), kept });
  yield* emit({
    _tag: "Notice",
    level: "info",
    message: `Compacted ${plural(dropped.length, "message")} into a summary.`,
  });
});

/** Compacts when the history nears the model's window, or passes a limit that the policy sets. */
export const compactIfFull = Effect.fnUntraced(function* (
  history: History,
  settings: CompactionSettings,
): Effect.fn.Return<void, ModelError | SessionError> {
  const { maxTokens = Infinity, maxMessages = Infinity } = settings.policy.context;
  const { messages, tokens } = history;
  const tooMany = messages.length > Math.max(maxMessages, 3);
  if (!tooMany && tokens <= Math.min(maxTokens, SURELY_FITS)) return;
  const limit = Math.min(maxTokens, FULL * (yield* settings.model.contextWindow(settings.modelName)));
  // The first message holds the task, which stays. If that alone fills the window, compacting again gains nothing.
  const gain =
    tooMany || tokens > limit
      ? messages.slice(1).reduce((sum, message) => sum + charsOf(message), 0) / CHARS_PER_TOKEN
      : 0;
  if (tooMany || gain > limit / 3) yield* compact(history, settings, limit);
});
