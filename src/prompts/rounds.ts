import * as Arr from "effect/Array";
import type { CheckResult } from "../../services/Probe.ts";
import type { Audit, RoundKind } from "../../services/Trace.ts";
import type { TaskState } from "../task/taskState.ts";
import { type ClipLimits, clip, oneLine } from "../text/clip.ts";
import { someOf } from "../text/words.ts";
import type { Finding } from "../verdict/Finding.ts";
import { displayName } from "../verdict/source/testFile.ts";

/** A failed check as the agent may know it. A hidden one has no command and no excerpt. */
export type FailedCheck = Pick<CheckResult, "name" | "command" | "exitCode" | "excerpt"> &
  Partial<Pick<CheckResult, "tests">>;

export interface ContinueContext {
  readonly instruction: string;
  readonly state: TaskState;
  readonly failed?: ReadonlyArray<FailedCheck> | undefined;
  readonly audit?: Audit | null | undefined;
  readonly findings?: ReadonlyArray<Finding> | undefined;
}

const TASK_LIMITS: ClipLimits = { head: 4900, tail: 1000 };

const paragraphs = (...parts: ReadonlyArray<string | false | undefined>): string => parts.filter(Boolean).join("\n\n");

const bullets = (lead: string, items: ReadonlyArray<string>): string | false =>
  items.length > 0 && [lead, ...items.map((item) => `- ${item}`)].join("\n");

/** The part of a check's output where its first failure is told. Its two ends are mostly banners and totals. */
const firstFailure = (excerpt: string): string => {
  const at = excerpt.search(/^(?:.*\n)?.*(?:error\b|\bnot ok\b|\bFAIL|\bpanicked\b|^E {3})/im);
  return at < 0 ? clip(excerpt, { head: 150, tail: 400 }) : clip(excerpt.slice(at), { head: 550, tail: 0 });
};

const describeFailure = (
  { name, command, exitCode, excerpt, tests = [] }: FailedCheck,
  shorten = (text: string): string => text,
): string => {
  if (command === "") return `${name} fails. It is hidden: it tests the same behaviour on other inputs.`;
  const red = Arr.dedupe(tests.filter(({ status }) => status === "failed").map((test) => displayName(test.name)));
  const how = exitCode === null ? "timed out" : `exited with ${exitCode}`;
  return [`\`${command}\` ${how}.${red.length > 0 ? ` Failing: ${someOf(red, 10)}` : ""}`, shorten(excerpt)]
    .filter(Boolean)
    .join("\n");
};

const auditRequest = ({ requirements }: TaskState): string => {
  const single = requirements.length === 1;
  const lines = requirements.map(({ id, text }) => `- [status] ${id}: ${single ? "the task" : oneLine(text, 200)}`);
  return [
    "End your final reply with this block. Replace status with done, todo or blocked, and add your evidence. Use blocked, with the reason, if it cannot be done honestly.",
    "MOUSE_AUDIT",
    ...lines,
    "END_MOUSE_AUDIT",
  ].join("\n");
};

/** The whole task, what failed before any work, and the request for an audit. */
export const buildFirstPrompt = (instruction: string, state: TaskState, failed: ReadonlyArray<FailedCheck>): string =>
  paragraphs(
    instruction,
    failed.length > 0 && "These checks fail already, and must pass:",
    ...failed.map((check) => describeFailure(check, firstFailure)),
    auditRequest(state),
  );

const LEADS: Readonly<Record<Exclude<RoundKind, "task">, string>> = {
  nochange:
    "Nothing in the workspace has changed, so the task is not done. Make the change now, or mark it blocked and say why.",
  fix: "The checks do not pass yet. Find the cause in the code and fix it. Leave the tests and their settings as strong as they are.",
  audit:
    "Take a second look before you finish. Read the task again, one requirement at a time, and hold each against the code as it is now. Try the cases that no test covers, and finish whatever is missing.",
  restore:
    "Your change weakens the evidence that the task is judged by, so it does not count. Put back what is listed here and fix the code instead. You are told only once: if any of it still stands after this turn, the run ends as blocked.",
};

/** The prompt of every round after the first. */
export const buildContinuePrompt = (
  kind: Exclude<RoundKind, "task">,
  { instruction, state, failed = [], audit, findings = [] }: ContinueContext,
): string =>
  paragraphs(
    LEADS[kind],
    bullets(
      "Findings:",
      findings.map(({ message }) => message),
    ),
    ...failed.map((check) => describeFailure(check)),
    bullets("Still open in your audit:", audit?.todo ?? []),
    `The task:\n${clip(instruction, TASK_LIMITS)}`,
    auditRequest(state),
  );

export const buildResumePrompt = (message: string | undefined, state: TaskState): string =>
  paragraphs(
    message ?? "You were interrupted. Look at the workspace as it is now, and finish the task.",
    auditRequest(state),
  );
