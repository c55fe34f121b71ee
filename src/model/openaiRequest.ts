import * as Schema from "effect/Schema";
import type { AssistantMessage, Message } from "../../services/Model.ts";
import { ChatReasoning } from "./openaiReply.ts";
import { OPENAI } from "./providers.ts";
import { historyWriter, type RequestWriter, toJson, withMessages } from "./requestBody.ts";
import type { Route } from "./route.ts";
import { inputOf, legalName, orPlaceholder, reasoningOf } from "./wire.ts";

const isReasoning = Schema.is(ChatReasoning);

const assistant = (message: AssistantMessage, route: Route): object => {
  // Groq streams reasoning, but has rejected requests that return it.
  const reasoning = route.provider === "groq" ? undefined : reasoningOf(message, route, isReasoning);
  // DeepSeek demands the field, even on what another model wrote.
  const fields = { ...(route.provider === "deepseek" && { reasoning_content: "" }), ...reasoning?.fields };
  if (message.calls.length === 0) return { role: "assistant", content: orPlaceholder(message.text), ...fields };
  return {
    role: "assistant",
    content: /\S/.test(message.text) ? message.text : null,
    ...fields,
    tool_calls: message.calls.map((call, position) => ({
      id: call.id,
      type: "function",
      function: { name: legalName(call.name), arguments: inputOf(call) ? call.arguments : "{}" },
      extra_content: reasoning?.callExtras[position] ?? undefined,
    })),
  };
};

const convert = (message: Message, route: Route): object => {
  if (message.role === "assistant") return assistant(message, route);
  const content = orPlaceholder(message.text);
  return message.role === "user" ? { role: "user", content } : { role: "tool", tool_call_id: message.callId, content };
};

/** Writes chat-completions requests. */
export const openaiRequestWriter = (route: Route, maxOutputTokens: number | undefined): RequestWriter => {
  const historyOf = historyWriter((message, previous) => (previous ? "," : "") + toJson(convert(message, route)));
  const settings = {
    model: route.model,
    stream: true,
    stream_options: { include_usage: true },
    // OpenAI's reasoning models reject the old name, and many other servers do not know the new one.
    [route.baseUrl === OPENAI.baseUrl ? "max_completion_tokens" : "max_tokens"]: maxOutputTokens,
    // Anthropic's models cache only on request.
    ...(route.provider === "openrouter" &&
      /^~?anthropic\//.test(route.model) && { cache_control: { type: "ephemeral" } }),
  };
  return ({ system, messages, tools }) => {
    const functions = tools.map(({ name, description, parameters }) => ({
      type: "function",
      function: { name, description, parameters },
    }));
    const opening = system === "" ? "" : toJson({ role: "system", content: system }) + (messages.length > 0 ? "," : "");
    return withMessages({ ...settings, ...(tools.length > 0 && { tools: functions }) }, opening, historyOf(messages));
  };
};
