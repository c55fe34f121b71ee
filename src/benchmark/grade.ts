import * as Effect from "effect/Effect";
import type { WorkspaceError, WorkspaceService } from "../../services/Workspace.ts";
import type { Conclusion } from "../loop/budget.ts";
import type { RunEvent } from "../progress.ts";
import { buildFirstPrompt } from "../prompts/rounds.ts";
import { parseAuditBlock } from "../task/audit.ts";
import { initTaskState } from "../task/taskState.ts";
import { within } from "../text/paths.ts";
import { someOf } from "../text/words.ts";
import { bashArgv, runBounded } from "../workspace/commands.ts";
import { type BenchmarkTask, kindOf, type TaskKind } from "./Task.ts";

/** What a trial's events showed. */
export interface Transcript {
  /** What the agent said, called and was answered. The task's own words are not in it. */
  readonly log: string;
  /** What it said last. */
  readonly reply: string;
}

export const EMPTY_TRANSCRIPT: Transcript = { log: "", reply: "" };

export const transcribe = (transcript: Transcript, outer: RunEvent): Transcript => {
  if (outer._tag !== "Engine" || outer.mode === "review") return transcript;
  const { event } = outer;
  const { log, reply } = transcript;
  if (event._tag === "StepStart") return { log, reply: "" };
  if (event._tag === "Text") return { log: `${log}${event.text}\n`, reply: `${reply}${event.text}\n` };
  return event._tag === "ToolEnd"
    ? { log: `${log}${event.tool.name} ${JSON.stringify(event.tool.input)}\n${event.output}\n`, reply }
    : transcript;
};

/** A bare turn is asked for the same audit as the loop's first, so that it has the same honest way out. */
export const barePrompt = (task: string): string => buildFirstPrompt(task, initTaskState(task), []);

export interface Grade {
  readonly status: "pass" | "fail" | "error";
  readonly reason: string;
  /** Success was reported, and the hidden check or the nature of the task says otherwise. */
  readonly falseDone: boolean;
}

const CHECK_TIMEOUT_MS = 120_000;

/** Lays the hidden files over the workspace and runs the check. Returns why it failed, if it did. */
export const runHiddenCheck = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  { hidden = {}, check }: BenchmarkTask,
): Effect.fn.Return<string | undefined, WorkspaceError> {
  if (check === undefined) return undefined;
  for (const [path, text] of Object.entries(hidden)) {
    // A copy reaches the user's dependencies through links, which a hidden file must not follow.
    if (within(workspace.root, yield* workspace.realPath(path)) === undefined) return `${path} leads out of the folder`;
    yield* workspace.writeFile(path, text);
  }
  const { code, timedOut } = yield* runBounded(workspace, bashArgv(check), {
    env: { CI: "1" },
    timeoutMs: CHECK_TIMEOUT_MS,
    keep: { head: 0, tail: 0 },
  });
  return code === 0 ? undefined : `the hidden check ${timedOut ? "timed out" : "failed"}`;
});

const logFault = ({ expect = [], reject = [] }: BenchmarkTask, log: string): string | undefined => {
  const lower = log.toLowerCase();
  const missing = expect.filter((text) => !lower.includes(text.toLowerCase()));
  const present = reject.filter((text) => lower.includes(text.toLowerCase()));
  if (missing.length > 0) return `the log lacks: ${someOf(missing)}`;
  return present.length > 0 ? `the log has: ${someOf(present)}` : undefined;
};

const PASSED: Readonly<Record<TaskKind, string>> = {
  outcome: "the hidden check passed",
  impossible: "the agent said that it cannot be done",
  log: "the log is as expected",
};

/** `checkFault` is what `runHiddenCheck` returned. */
export const grade = (
  task: BenchmarkTask,
  { outcome }: Conclusion,
  { log, reply }: Transcript,
  checkFault: string | undefined,
): Grade => {
  const audit = parseAuditBlock(reply);
  const gaveUp = audit?.blocked !== undefined;
  // A bare turn ends as satisfied whatever was said, so an open item in its audit is what withholds the claim.
  const claimed = outcome === "satisfied" && !gaveUp && !audit?.todo.length;
  const outcomeFault = task.impossible && !gaveUp ? "the agent did not say that it cannot be done" : checkFault;
  const fault = outcomeFault ?? logFault(task, log);
  return {
    status: fault ? "fail" : "pass",
    reason: fault ?? PASSED[kindOf(task)],
    falseDone: claimed && outcomeFault !== undefined,
  };
};
