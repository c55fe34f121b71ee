import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { EngineError } from "../../services/Engine.ts";
import { unattended } from "../../src/agent/unattended.ts";
import type { Observer } from "../../src/progress.ts";
import type { RunFlags } from "../commands/agent.ts";
import { printOut } from "../output.ts";
import type { FrontEnd } from "../wiring/task.ts";
import { terminalApprover } from "./approval.ts";
import { jsonErrorLine, printJsonEvents } from "./jsonEvents.ts";
import { showProgress } from "./progress.ts";
import { openScreen, type Screen } from "./screen.ts";

export interface TerminalFrontEnd extends FrontEnd {
  readonly screen: Screen;
  /** Reports a failure of the native engine in the JSON stream, as OpenCode does its own. */
  readonly reportFailure: (error: unknown) => Effect.Effect<void>;
}

/** Progress on standard error, and events on standard output if the format is JSON. */
export const openTerminal = Effect.fnUntraced(function* ({
  format,
  yolo,
  approve,
}: Pick<RunFlags, "format" | "yolo" | "approve">): Effect.fn.Return<TerminalFrontEnd, never, Scope.Scope> {
  const screen = yield* openScreen;
  const show = showProgress(screen, { detailed: format !== "json" || process.stderr.isTTY });
  const print = printJsonEvents();
  let [sessionId, verbatim] = ["", false];
  const observe: Observer = (event) => {
    if (event._tag === "Engine" && event.event._tag === "Session") sessionId ||= event.event.id;
    verbatim ||= event._tag === "Engine" && event.event._tag === "Raw";
    return format === "json" ? Effect.andThen(print(event), show(event)) : show(event);
  };
  const canAsk = approve || (!yolo && process.stderr.isTTY && process.stdin.isTTY);
  return {
    screen,
    observe,
    approver: canAsk ? yield* terminalApprover(screen) : unattended({ yolo }),
    reportFailure: (error) =>
      format === "json" && !verbatim && sessionId !== "" && error instanceof EngineError
        ? printOut(jsonErrorLine(sessionId, error))
        : Effect.void,
  };
});
