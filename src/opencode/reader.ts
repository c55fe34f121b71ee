import type { EngineEvent } from "../../services/Engine.ts";
import type { Tokens } from "../../services/Tokens.ts";
import { isSpentQuota } from "../failures.ts";
import { oneLine } from "../text/clip.ts";
import { type Failure, failureOf, fatal, passing, spentQuota } from "./failures.ts";
import { type ErrorDetail, type FinishPart, type Line, parseLine, type ToolPart } from "./lines.ts";

/** Compactions in a row, with no step between them, after which OpenCode is taken to be going round in circles. */
const MAX_OVERFLOWS = 3;

const FILE_TOOLS = new Set(["read", "glob", "grep", "list", "edit", "write", "apply_patch", "todowrite", "invalid"]);

const tokensOf = ({ tokens, cost }: FinishPart): Tokens => ({
  input: tokens?.input ?? 0,
  // OpenCode counts reasoning apart, but it is paid for as output.
  output: (tokens?.output ?? 0) + (tokens?.reasoning ?? 0),
  cacheRead: tokens?.cache?.read ?? 0,
  cacheWrite: tokens?.cache?.write ?? 0,
  cost: cost ?? 0,
});

/** Turns the lines of one OpenCode process into events, and keeps what is needed to judge how it ended. */
export class LineReader {
  session: string | undefined;
  steps = 0;
  failure: Failure | undefined;
  /** `over`: OpenCode has said its last and should exit. `hopeless`: it would go on, and must be stopped. */
  phase: "working" | "over" | "hopeless" = "working";
  /** OpenCode exits with 1 after an overflow, even one that it recovered from. */
  overflowed = false;
  #overflowsInARow = 0;
  #summaryId: string | undefined;
  #summarising = false;
  #tools = new Set<string>();

  read(text: string): ReadonlyArray<EngineEvent> {
    if (this.phase === "hopeless") return [];
    const { session, line } = parseLine(text);
    const events: Array<EngineEvent> = line?.type.startsWith("mouser.") ? [] : [{ _tag: "Raw", line: text }];
    if (session && !this.session) {
      this.session = session;
      events.push({ _tag: "Session", id: session });
    }
    return line ? [...events, ...this.#eventsOf(line)] : events;
  }

  stop(failure: Failure): ReadonlyArray<EngineEvent> {
    this.failure = failure;
    this.phase = "hopeless";
    return [];
  }

  #eventsOf(line: Line): ReadonlyArray<EngineEvent> {
    switch (line.type) {
      case "step_start":
        this.phase = "working";
        this.#summarising ||= this.#summaryId !== undefined && this.#summaryId === line.part?.messageID;
        return this.#summarising ? [] : [{ _tag: "StepStart" }];
      case "text":
        return this.#summarising || line.part.synthetic ? [] : [{ _tag: "Text", text: line.part.text }];
      case "tool_use":
        return this.#toolUsed(line.part);
      case "step_finish":
        return this.#stepFinished(line.part ?? {});
      case "error":
        return this.#failed(typeof line.error === "string" ? { message: line.error } : line.error);
      case "mouser.summary":
        this.#summaryId = line.messageID;
        return [];
      case "mouser.retry":
        if (isSpentQuota(`${line.message} ${line.body ?? ""}`)) return this.stop(spentQuota(line.message));
        return [{ _tag: "Notice", level: "warn", message: `OpenCode will try again: ${oneLine(line.message, 200)}` }];
      case "mouser.alive":
      case "mouser.command":
        return [];
    }
  }

  #toolUsed({ tool: name, callID = "", state = {} }: ToolPart): ReadonlyArray<EngineEvent> {
    this.#tools.add(name);
    const tool = { id: callID, name, input: state.input };
    const diff = typeof state.metadata?.diff === "string" ? state.metadata.diff : undefined;
    return [
      { _tag: "ToolStart", tool },
      { _tag: "ToolEnd", tool, ok: state.status !== "error", output: state.output ?? state.error ?? "", diff },
    ];
  }

  #stepFinished(part: FinishPart): ReadonlyArray<EngineEvent> {
    const tokens = tokensOf(part);
    if (!this.failure?.fatal) this.failure = undefined;
    if (this.#summarising) {
      this.#summarising = false;
      return [{ _tag: "Usage", tokens }];
    }
    const tools = [...this.#tools];
    const final = tools.length === 0 && part.reason !== "tool-calls";
    // A call that was not reported may have been anything.
    const ranCommand = !final && (tools.length === 0 || tools.some((tool) => !FILE_TOOLS.has(tool)));
    this.#tools.clear();
    this.#overflowsInARow = 0;
    this.steps += 1;
    if (final && part.reason !== undefined && part.reason !== "unknown") this.phase = "over";
    return [{ _tag: "Step", tokens, final, ranCommand }];
  }

  #failed(error: ErrorDetail): ReadonlyArray<EngineEvent> {
    if (error.name !== "ContextOverflowError") {
      const failure = { ...failureOf(error), ref: error.data?.ref };
      // A second error is often only a vaguer echo of the first.
      if (!this.failure?.fatal) this.failure = failure;
      this.phase = "over";
      return [];
    }
    const message = "the conversation does not fit the model's context window, even after compaction";
    if (++this.#overflowsInARow >= MAX_OVERFLOWS) return this.stop(fatal("Failed", message));
    this.failure = passing("Failed", message);
    this.overflowed = true;
    this.#summarising = true;
    return [{ _tag: "Notice", level: "info", message: "the context window is full, so OpenCode compacts it" }];
  }
}
