import * as Effect from "effect/Effect";
import type { EngineEvent } from "../../services/Engine.ts";
import type { Observer, RunEvent } from "../../src/progress.ts";
import { withoutAudit } from "../../src/report/toolSummary.ts";
import { clip, oneLine } from "../../src/text/clip.ts";
import { printable } from "../../src/text/printable.ts";
import { colouredDiff } from "../views/approval.ts";
import { indented, showProgress } from "../views/progress.ts";
import { paint } from "../views/screen.ts";
import type { App } from "./App.ts";

const DIFF_SHOWN = { head: 20_000, tail: 0 };
const OUTPUT_LINES_SHOWN = 4;
/** A line is wrapped afresh whenever it grows, so one without end is broken up. */
const LINE_PIECES = /[^\n]{1,4000}|^$/gu;

const replyText = (text: string): string => {
  const reply = withoutAudit(printable(text));
  const pieces = reply.split("\n").flatMap((line) => line.match(LINE_PIECES) ?? []);
  return reply && indented(pieces.join("\n"));
};

/** What goes under a tool's line: the diff of an edit, or how a command's output ends. */
const toolDetail = ({ tool, output, diff }: Extract<EngineEvent, { _tag: "ToolEnd" }>): ReadonlyArray<string> => {
  if (diff)
    return colouredDiff(clip(printable(diff).replace(/^--- .*\n\+\+\+ .*\n/, ""), DIFF_SHOWN).trimEnd()).split("\n");
  const lines = tool.name === "bash" ? printable(output).split("\n") : [];
  return lines
    .filter((line) => line.trim() !== "")
    .slice(-OUTPUT_LINES_SHOWN)
    .map((line) => paint("dim", oneLine(line, 200)));
};

/** The command line's progress, with replies as they are written, diffs and the state of the checks. */
export const showEvents = (app: App): Observer => {
  const { log, checks } = app;
  const progress = showProgress(
    { line: (text) => log.add(text), status: (describe) => app.report(describe) },
    { detailed: true },
  );
  let said = "";

  const showDetail = (event: RunEvent): void => {
    checks.note(event);
    if (event._tag !== "Engine") return;
    if (event.event._tag === "Session") app.reload();
    if (event.event._tag === "ToolEnd") for (const line of toolDetail(event.event)) log.add(`    ${line}`);
  };

  return (event) =>
    Effect.suspend(() => {
      const inner = event._tag === "Engine" ? event.event : undefined;
      if (inner?._tag === "TextDelta") {
        said += inner.text;
        return Effect.succeed(log.draft(() => replyText(said)));
      }
      // A notice in mid-reply is of a retry, which starts the reply again.
      if (inner?._tag === "Text" || inner?._tag === "Notice" || inner?._tag === "StepStart") {
        said = "";
        log.draft(() => (inner._tag === "Text" ? replyText(inner.text) : ""));
        log.keepDraft();
      }
      return inner?._tag === "Text" ? Effect.void : Effect.map(progress(event), () => showDetail(event));
    });
};
