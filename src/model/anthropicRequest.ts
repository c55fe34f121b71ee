import * as Schema from "effect/Schema";
import type { AssistantMessage, Message } from "../../services/Model.ts";
import { digest } from "../text/digest.ts";
import { Thoughts } from "./anthropicReply.ts";
import { historyWriter, type RequestWriter, toJson, withMessages } from "./requestBody.ts";
import type { Route } from "./route.ts";
import { inputOf, legalName, orPlaceholder, reasoningOf } from "./wire.ts";

const CACHE = { type: "ephemeral" };
const isThoughts = Schema.is(Thoughts);

// Another provider's ids, such as `functions.bash:0`, would be rejected.
const legalId = (id: string): string => (/^[\w-]+$/.test(id) ? id : `toolu_${digest(id)}`);

const assistantBlocks = (message: AssistantMessage, route: Route): Array<unknown> => {
  const blocks: Array<unknown> = [];
  const text = message.calls.length > 0 ? message.text : orPlaceholder(message.text);
  const end = { block: undefined, afterText: text.length, afterCalls: message.calls.length };
  let from = { afterText: 0, afterCalls: 0 };
  for (const thought of [...(reasoningOf(message, route, isThoughts) ?? []), end]) {
    const words = text.slice(from.afterText, thought.afterText);
    if (/\S/.test(words)) blocks.push({ type: "text", text: words });
    for (const call of message.calls.slice(from.afterCalls, thought.afterCalls)) {
      blocks.push({ type: "tool_use", id: legalId(call.id), name: legalName(call.name), input: inputOf(call) ?? {} });
    }
    if (thought.block) blocks.push(thought.block);
    from = thought;
  }
  return blocks;
};

const blocksOf = (message: Message, route: Route): Array<unknown> => {
  if (message.role === "assistant") return assistantBlocks(message, route);
  const text = orPlaceholder(message.text);
  return message.role === "user"
    ? [{ type: "text", text }]
    : [{ type: "tool_result", tool_use_id: legalId(message.callId), content: text, is_error: !message.ok }];
};

// The API demands a limit and rejects one above the model's own, which the catalogue does not list.
const outputLimit = (model: string): number => {
  if (/claude-3-[a-z]/.test(model)) return 4096;
  return /claude-(?:[a-z]|3-7)/.test(model) ? 32_000 : 8192;
};

const roleOf = (message: Message | undefined): string | undefined =>
  message?.role === "tool" ? "user" : message?.role;

/** Writes requests for Anthropic's Messages API. */
export const anthropicRequestWriter = (route: Route, maxOutputTokens: number | undefined): RequestWriter => {
  // The results of one step's calls must share a turn, so a turn is closed by what follows it.
  const historyOf = historyWriter((message, previous) => {
    const role = roleOf(message);
    const lead = role === roleOf(previous) ? "," : `${previous ? "]}," : ""}{"role":"${role}","content":[`;
    return lead + blocksOf(message, route).map(toJson).join(",");
  });
  // At the top level, the cache mark follows the end of the history without any message being rewritten.
  const settings = {
    model: route.model,
    stream: true,
    max_tokens: maxOutputTokens ?? outputLimit(route.model),
    cache_control: CACHE,
  };
  return ({ system, messages, tools }) => {
    const offered = tools.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters }));
    return withMessages(
      {
        ...settings,
        ...(tools.length > 0 && { tools: offered }),
        // This mark outlasts a compaction, and serves the next conversation too.
        ...(/\S/.test(system) && { system: [{ type: "text", text: system, cache_control: CACHE }] }),
      },
      historyOf(messages),
      messages.length > 0 ? "]}" : "",
    );
  };
};
