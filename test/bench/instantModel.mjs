// A loopback model that answers at once, in the chat-completions and Responses formats.
import { once } from "node:events";
import { createServer } from "node:http";

const FINAL = "Done.\nMOUSE_AUDIT\n- [done] req_1: the file says fixed\nEND_MOUSE_AUDIT";

const chatEvents = (n, call) => {
  const chunk = (delta, finish_reason, usage) => ({
    id: `c${n}`,
    object: "chat.completion.chunk",
    created: 1,
    model: "m",
    choices: [{ index: 0, delta, finish_reason }],
    usage,
  });
  const tool_calls = call && [{ index: 0, id: `call_${n}`, type: "function", function: call }];
  return [
    chunk({ role: "assistant", ...(call ? { tool_calls } : { content: FINAL }) }, null),
    chunk({}, call ? "tool_calls" : "stop", { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 }),
    "[DONE]",
  ];
};

const responsesEvents = (n, call) => {
  const message = {
    type: "message",
    role: "assistant",
    id: `msg_${n}`,
    content: [{ type: "output_text", text: FINAL }],
  };
  const usage = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };
  return [
    { type: "response.created", response: { id: `r${n}` } },
    {
      type: "response.output_item.done",
      item: call ? { type: "function_call", call_id: `call_${n}`, ...call } : message,
    },
    { type: "response.completed", response: { id: `r${n}`, usage } },
  ];
};

/** `play(calls)` has the next requests answered with these calls, and the one after with a final reply. */
export const instantModel = async () => {
  let script = [];
  let requests = 0;
  let opening;
  const server = createServer((request, response) => {
    // The body is not parsed, so that the model's own time does not grow with the history.
    let isOpening = opening !== undefined;
    request.on("data", (bytes) => {
      isOpening &&= !bytes.includes('"role":"tool"');
    });
    request.on("end", () => {
      const eventsOf = { completions: chatEvents, responses: responsesEvents }[request.url.split("/").at(-1)];
      if (!eventsOf) return void response.writeHead(404).end();
      const [name, input] = script[requests++] ?? (isOpening ? opening : []);
      const events = eventsOf(requests, name && { name, arguments: JSON.stringify(input) });
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.end(
        events
          .map(
            (event) =>
              `${event.type ? `event: ${event.type}\n` : ""}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`,
          )
          .join(""),
      );
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    play: (calls) => {
      [script, requests, opening] = [calls, 0, undefined];
    },
    /** Has each of many conversations make this one call. */
    playEach: (call) => {
      [script, requests, opening] = [[], 0, call];
    },
    requests: () => requests,
    close: () => server.close().closeAllConnections(),
  };
};
