import * as Effect from "effect/Effect";
import type { EngineError, EngineEvent } from "../../services/Engine.ts";
import { totalTokens } from "../../services/Tokens.ts";
import type { Observer } from "../../src/progress.ts";
import { toolSummary } from "../../src/report/toolSummary.ts";
import { jsonLine } from "../../src/text/json.ts";
import { printOut } from "../output.ts";

/** Prints OpenCode's own lines as they are, and the native engine's events in the same shape. */
export const printJsonEvents = (): Observer => {
  let [sessionID, verbatim, messages, parts] = ["", false, 0, 0];
  const started = new Map<string, number>();

  const lineOf = (event: EngineEvent, timestamp: number): string | undefined => {
    const line = (type: string, part: object): string =>
      jsonLine({
        type,
        timestamp,
        sessionID,
        part: { id: `prt_${++parts}`, sessionID, messageID: `msg_${messages}`, ...part },
      });
    if (event._tag === "Session") sessionID = event.id;
    if (event._tag === "ToolStart") started.set(event.tool.id, timestamp);
    if (event._tag === "StepStart" || event._tag === "Usage") messages += 1;
    if (event._tag === "StepStart") return line("step_start", { type: "step-start" });
    if (event._tag === "Text")
      return line("text", { type: "text", text: event.text, time: { start: timestamp, end: timestamp } });
    if (event._tag === "ToolEnd") {
      const { tool, ok, output } = event;
      const result = ok
        ? { status: "completed", output, title: toolSummary(tool, 100), metadata: {} }
        : { status: "error", error: output };
      const time = { start: started.get(tool.id) ?? timestamp, end: timestamp };
      started.delete(tool.id);
      return line("tool_use", {
        type: "tool",
        callID: tool.id,
        tool: tool.name,
        state: { ...result, input: tool.input, time },
      });
    }
    if (event._tag !== "Step" && event._tag !== "Usage") return undefined;
    const { input, output, cacheRead: read, cacheWrite: write, cost } = event.tokens;
    const tokens = { total: totalTokens(event.tokens), input, output, reasoning: 0, cache: { read, write } };
    return line("step_finish", {
      type: "step-finish",
      reason: event._tag === "Step" && !event.final ? "tool-calls" : "stop",
      tokens,
      cost,
    });
  };

  return (event) => {
    if (event._tag !== "Engine") return Effect.void;
    verbatim ||= event.event._tag === "Raw";
    // A review is another conversation, and parsers take a stream to be one.
    if (event.mode === "review") return Effect.void;
    const line = event.event._tag === "Raw" ? event.event.line : verbatim ? undefined : lineOf(event.event, Date.now());
    return line === undefined ? Effect.void : printOut(line);
  };
};

/** The line with which OpenCode reports a failure. */
export const jsonErrorLine = (sessionID: string, { reason, message }: EngineError): string =>
  jsonLine({
    type: "error",
    timestamp: Date.now(),
    sessionID,
    error: { name: "APIError", data: { message, isRetryable: reason === "Transient" } },
  });
