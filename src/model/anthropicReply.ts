import * as Schema from "effect/Schema";
import { type Draft, maybe, type ReplyReader } from "./wire.ts";

const Text = maybe(Schema.String);
const Count = maybe(Schema.Number);

/** Thinking blocks go back unchanged and in their place: after so many characters of text and so many calls. */
export const Thoughts = Schema.Array(
  Schema.Struct({ block: Schema.Unknown, afterText: Schema.Number, afterCalls: Schema.Number }),
);

const Usage = Schema.Struct({
  input_tokens: Count,
  output_tokens: Count,
  cache_read_input_tokens: Count,
  cache_creation_input_tokens: Count,
});

const Content = { text: Text, thinking: Text, signature: Text };

// One loose shape for all events, because the API adds new kinds without notice.
const decodeEvent = Schema.decodeUnknownSync(
  Schema.Struct({
    index: Count,
    message: maybe(Schema.Struct({ usage: maybe(Usage) })),
    content_block: maybe(
      Schema.Struct({
        ...Content,
        type: Schema.String,
        id: Text,
        name: Text,
        input: maybe(Schema.Unknown),
        data: Text,
      }),
    ),
    delta: maybe(Schema.Struct({ ...Content, partial_json: Text, stop_reason: Text })),
    usage: maybe(Usage),
  }),
);

type BlockStart = NonNullable<ReturnType<typeof decodeEvent>["content_block"]>;

interface OpenBlock {
  readonly start: BlockStart;
  body: string;
  signature: string;
}

const contentOf = (blocks: Iterable<OpenBlock>): Pick<Draft, "text" | "calls" | "reasoning"> => {
  const calls: Array<Draft["calls"][number]> = [];
  const thoughts: Array<(typeof Thoughts.Type)[number]> = [];
  let text = "";
  for (const { start, body, signature } of blocks) {
    const { type } = start;
    const place = { afterText: text.length, afterCalls: calls.length };
    if (type === "text") text += body;
    else if (type === "redacted_thinking") thoughts.push({ block: { type, data: start.data }, ...place });
    // A block that the output limit cut has no signature, and would be rejected.
    else if (type === "thinking" && signature) thoughts.push({ block: { type, thinking: body, signature }, ...place });
    else if (type === "tool_use") {
      calls.push({ id: start.id ?? "", name: start.name ?? "", arguments: body || JSON.stringify(start.input ?? {}) });
    }
  }
  return { text, calls, reasoning: thoughts.length > 0 ? thoughts : undefined };
};

const STOPS: Readonly<Record<string, Draft["stop"]>> = {
  max_tokens: "truncated",
  model_context_window_exceeded: "truncated",
  refusal: "filtered",
};

/** Reads the events of Anthropic's Messages API. */
export const anthropicReplyReader = (): ReplyReader => {
  const blocks = new Map<number, OpenBlock>();
  let usage: Draft["usage"] = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  let stop = "";
  return {
    read: (data) => {
      const event = decodeEvent(data);
      // Counts are running totals, and a later event leaves out those that have not changed.
      const counts = event.usage ?? event.message?.usage;
      usage = {
        input: counts?.input_tokens ?? usage.input,
        output: counts?.output_tokens ?? usage.output,
        cacheRead: counts?.cache_read_input_tokens ?? usage.cacheRead,
        cacheWrite: counts?.cache_creation_input_tokens ?? usage.cacheWrite,
      };
      stop = event.delta?.stop_reason ?? stop;
      if (event.index == null) return "";
      if (event.content_block) blocks.set(event.index, { start: event.content_block, body: "", signature: "" });
      const block = blocks.get(event.index);
      const part = event.content_block ?? event.delta;
      if (!block || !part) return "";
      block.body += part.text ?? part.thinking ?? event.delta?.partial_json ?? "";
      block.signature += part.signature ?? "";
      return part.text ?? "";
    },
    draft: () => (stop === "" ? undefined : { ...contentOf(blocks.values()), usage, stop: STOPS[stop] ?? "complete" }),
  };
};
