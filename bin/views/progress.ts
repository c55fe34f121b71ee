import * as Effect from "effect/Effect";
import type { EngineEvent, Mode } from "../../services/Engine.ts";
import { addTokens, NO_TOKENS, totalTokens } from "../../services/Tokens.ts";
import type { RoundKind } from "../../services/Trace.ts";
import type { CheckPhase, Observer, RunEvent } from "../../src/progress.ts";
import { formatDuration, formatResult, formatTests, formatUsage, WAIVERS } from "../../src/report/format.ts";
import { toolSummary, withoutAudit } from "../../src/report/toolSummary.ts";
import { oneLine } from "../../src/text/clip.ts";
import { printable } from "../../src/text/printable.ts";
import type { Finding } from "../../src/verdict/Finding.ts";
import type { Painter } from "../output.ts";
import { paint, type Screen } from "./screen.ts";

const ROUND_TITLES: Readonly<Record<RoundKind, string>> = {
  task: "the task",
  nochange: "nothing has changed yet",
  fix: "checks are failing",
  audit: "a second look",
  restore: "restore the evidence",
};

export const PHASES: Readonly<Record<CheckPhase, string>> = { baseline: "baseline", check: "check", resit: "re-sit" };

export const indented = (text: string): string => printable(text).replace(/^/gm, "  ");

export const findingLine = ({ message, waivedBy }: Finding, style: Painter): string =>
  waivedBy
    ? `${style("yellow", "!")} ${printable(message)} (${WAIVERS[waivedBy]})`
    : `${style("red", "✗")} ${printable(message)}`;

export interface ProgressOptions {
  /** Shows what the agent says and does too, and not only the rounds and checks. */
  readonly detailed: boolean;
}

/** Shows the events of a run, a question or a verification as they happen. */
export const showProgress = (screen: Pick<Screen, "line" | "status">, { detailed }: ProgressOptions): Observer => {
  const startedAt = Date.now();
  let [round, activity, tokens, said] = ["", "starting", NO_TOKENS, ""];
  const status = (): string =>
    [round, formatDuration(Date.now() - startedAt), totalTokens(tokens) > 0 && formatUsage(tokens), activity]
      .filter(Boolean)
      .join(" · ");
  const showNotice = (level: "info" | "warn", message: string): void =>
    screen.line(paint(level === "warn" ? "yellow" : "dim", printable(message)));
  screen.status(status);

  const onEngine = (event: EngineEvent, mode: Mode): void => {
    if (event._tag === "Step" || event._tag === "Usage") tokens = addTokens(tokens, event.tokens);
    else if (event._tag === "Notice") showNotice(event.level, event.message);
    else if (event._tag === "StepStart") [activity, said] = [mode === "review" ? "reviewing" : "thinking", ""];
    else if (event._tag === "ToolStart") activity = toolSummary(event.tool, 80);
    else if (event._tag === "TextDelta") {
      said = (said + event.text).slice(-60);
      activity = said;
    } else if (detailed && event._tag === "ToolEnd") {
      const problem = event.ok ? "" : ` ${paint("red", oneLine(printable(event.output), 60))}`;
      screen.line(`  ${paint("cyan", "›")} ${toolSummary(event.tool, 100)}${problem}`);
    } else if (detailed && event._tag === "Text" && (mode === "run" || mode === "review") && withoutAudit(event.text)) {
      screen.line(paint("dim", indented(withoutAudit(event.text))));
    }
  };

  const onEvent = (event: RunEvent): unknown => {
    switch (event._tag) {
      case "Engine":
        return onEngine(event.event, event.mode);
      case "RoundStart":
        [round, activity] = [`round ${event.round}`, "thinking"];
        return screen.line(paint("bold", `Round ${event.round}: ${ROUND_TITLES[event.kind]}`));
      case "CheckStart":
        activity = `${PHASES[event.phase]}: ${event.name}`;
        return screen.status(status);
      case "CheckEnd": {
        const { result, phase } = event;
        const details = [formatTests(result), formatDuration(result.durationMs)].filter(Boolean).join("; ");
        const mark = result.pass ? paint("green", "✓") : paint("red", "✗");
        return screen.line(
          `  ${mark} ${PHASES[phase]} ${printable(result.name)} ${formatResult(result)} ${paint("dim", `(${details})`)}`,
        );
      }
      case "ReviewStart":
        return screen.line(paint("bold", "Review of the edits to tests or rules"));
      case "Findings":
        return event.findings.map((finding) => screen.line(`  ${findingLine(finding, paint)}`));
      case "Notice":
        return showNotice(event.level, event.message);
      case "RoundEnd":
        return undefined;
    }
  };
  return (event) => Effect.sync(() => void onEvent(event));
};
