import * as Option from "effect/Option";
import * as Schema from "effect/Schema";
import { type Draft, maybe, parseJson, type ReplyReader } from "./wire.ts";

const Text = maybe(Schema.String);
const Count = maybe(Schema.Number);
const Fields = Schema.Record(Schema.String, Schema.Unknown);

/** What goes back with a message: its reasoning fields, and the signature that Gemini puts on each call. */
export const ChatReasoning = Schema.Struct({ fields: Fields, callExtras: Schema.Array(Schema.Unknown) });

const CallDelta = Schema.Struct({
  index: Count,
  id: Text,
  function: maybe(Schema.Struct({ name: Text, arguments: maybe(Schema.Union([Schema.String, Fields])) })),
  extra_content: maybe(Schema.Unknown),
});

const Delta = Schema.Struct({
  content: maybe(Schema.Union([Schema.String, Schema.Array(Schema.Struct({ text: Text }))])),
  refusal: Text,
  reasoning_content: Text,
  reasoning: Text,
  reasoning_details: maybe(Schema.Array(Fields)),
  tool_calls: maybe(Schema.Array(CallDelta)),
});

const Usage = Schema.Struct({
  prompt_tokens: Count,
  completion_tokens: Count,
  prompt_tokens_details: maybe(Schema.Struct({ cached_tokens: Count, cache_write_tokens: Count })),
  prompt_cache_hit_tokens: Count,
  cost: maybe(Schema.Unknown),
  is_byok: maybe(Schema.Boolean),
  cost_details: maybe(Schema.Struct({ upstream_inference_cost: Count })),
});

const decodeChunk = Schema.decodeUnknownSync(
  Schema.Struct({
    // A server that does not stream sends `message`.
    choices: maybe(Schema.Array(Schema.Struct({ delta: maybe(Delta), message: maybe(Delta), finish_reason: Text }))),
    usage: maybe(Usage),
    x_groq: maybe(Schema.Struct({ usage: maybe(Usage) })),
  }),
);

interface OpenCall {
  readonly index: number | undefined;
  /** It began by repeating the last call's header, so it is a call only if arguments follow. */
  readonly isEcho: boolean;
  id: string;
  name: string;
  arguments: string;
  extra: unknown;
}

/** Indexes may be missing or shared, and ids missing or repeated, so neither alone tells calls apart. */
const addCallDelta = (calls: Array<OpenCall>, delta: typeof CallDelta.Type): void => {
  const index = delta.index ?? undefined;
  const id = delta.id ?? "";
  const name = delta.function?.name ?? "";
  const part = delta.function?.arguments ?? "";
  const text = typeof part === "string" ? part : JSON.stringify(part);
  const candidates = calls.filter((call) => index === undefined || call.index === index);
  const latest = candidates.findLast((call) => id !== "" && call.id === id) ?? candidates.at(-1);
  const startsAnother = (call: OpenCall): boolean =>
    name !== "" &&
    call.name !== "" &&
    ((id !== "" && id !== call.id) || name !== call.name || Option.isSome(parseJson(call.arguments)));
  if (latest === undefined || startsAnother(latest)) {
    const isEcho = text === "" && latest?.name === name && (id === "" || id === latest.id);
    calls.push({ index, id, name, isEcho, arguments: text, extra: delta.extra_content });
    return;
  }
  latest.id ||= id;
  latest.name ||= name;
  latest.arguments += text;
  latest.extra ??= delta.extra_content;
};

/** OpenRouter streams one block of reasoning in pieces, and wants the whole block back. */
const addDetail = (details: Array<Record<string, unknown>>, piece: typeof Fields.Type): void => {
  const last = details.at(-1);
  const body = piece.type === "reasoning.text" ? "text" : piece.type === "reasoning.summary" ? "summary" : undefined;
  if (!last || !body || last.type !== piece.type || last.index !== piece.index || (last.signature && piece[body])) {
    details.push({ ...piece });
    return;
  }
  const whole = `${last[body] ?? ""}${piece[body] ?? ""}`;
  for (const [name, value] of Object.entries(piece)) last[name] ||= value;
  last[body] = whole;
};

const billOf = (usage: typeof Usage.Type): Pick<Draft, "usage" | "cost"> => {
  const cacheRead = usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0;
  const cacheWrite = usage.prompt_tokens_details?.cache_write_tokens ?? 0;
  const input = Math.max(0, (usage.prompt_tokens ?? 0) - cacheRead - cacheWrite);
  // With the user's own upstream key, OpenRouter's `cost` is only its fee.
  const upstream = usage.is_byok ? (usage.cost_details?.upstream_inference_cost ?? 0) : 0;
  return {
    usage: { input, output: usage.completion_tokens ?? 0, cacheRead, cacheWrite },
    cost: typeof usage.cost === "number" ? usage.cost + upstream : undefined,
  };
};

const STOPS: Readonly<Record<string, Draft["stop"]>> = {
  length: "truncated",
  content_filter: "filtered",
  error: "failed",
  insufficient_system_resource: "failed",
};

/** Reads chat-completions chunks. */
export const openaiReplyReader = (): ReplyReader => {
  const calls: Array<OpenCall> = [];
  const fields: { reasoning_content?: string; reasoning?: string; reasoning_details?: Array<Record<string, unknown>> } =
    {};
  let text = "";
  let finish = "";
  let usage: typeof Usage.Type = {};

  const addDelta = (delta: typeof Delta.Type): string => {
    for (const name of ["reasoning_content", "reasoning"] as const) {
      if (delta[name] != null) fields[name] = (fields[name] ?? "") + delta[name];
    }
    for (const piece of delta.reasoning_details ?? []) {
      fields.reasoning_details ??= [];
      addDetail(fields.reasoning_details, piece);
    }
    for (const call of delta.tool_calls ?? []) addCallDelta(calls, call);
    const content = delta.content || delta.refusal || "";
    return typeof content === "string" ? content : content.map((part) => part.text ?? "").join("");
  };

  return {
    read: (event) => {
      const chunk = decodeChunk(event);
      const choice = chunk.choices?.[0];
      const added = addDelta(choice?.delta ?? choice?.message ?? {});
      text += added;
      finish = choice?.finish_reason || finish;
      usage = chunk.usage ?? chunk.x_groq?.usage ?? usage;
      return added;
    },
    draft: (sawEnd) => {
      if (finish === "" && !(sawEnd && (text !== "" || calls.length > 0))) return undefined;
      const made = calls.filter((call) => call.arguments !== "" || (call.name !== "" && !call.isEcho));
      const callExtras = made.map((call) => call.extra ?? null);
      const hasReasoning = Object.keys(fields).length > 0 || callExtras.some((extra) => extra !== null);
      return {
        text,
        calls: made.map((call) => ({ id: call.id, name: call.name, arguments: call.arguments })),
        reasoning: hasReasoning ? { fields, callExtras } : undefined,
        stop: STOPS[finish] ?? "complete",
        ...billOf(usage),
      };
    },
  };
};
