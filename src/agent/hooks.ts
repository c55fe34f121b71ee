import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import type * as Scope from "effect/Scope";
import type { Policy } from "../../services/Policy.ts";
import type { WorkspaceError } from "../../services/Workspace.ts";
import { type ClipLimits, clip } from "../text/clip.ts";
import { matchesAny } from "../text/globs.ts";
import { bashArgv } from "../workspace/commands.ts";
import { commandOutput, type ToolContext, type ToolOutput } from "./tools/tool.ts";

const TIMEOUT_MS = 120_000;
const KEEP: ClipLimits = { head: 2000, tail: 4000 };

// A variable ends at 128 KiB, and a character takes up to three bytes.
const LONGEST_VARIABLE = 40_000;

// The hook's own shell gets the whole arguments, and what it starts gets the version that fits in an environment.
const WITH_WHOLE_ARGUMENTS = `hook() { local +x MERIS_TOOL_ARGS="$(< "$MERIS_TOOL_ARGS_FILE")"; eval "$1"; }; hook "$1"`;

type HookEvent = keyof Policy["hooks"];

const PHASES: Readonly<Record<HookEvent, string>> = {
  preToolUse: "pre",
  postToolUse: "post",
  onSave: "onSave",
  onCommit: "onCommit",
};

export interface HookFacts {
  readonly tool: string;
  readonly input: Readonly<Record<string, unknown>>;
  readonly result?: string;
  readonly savedPath?: string | undefined;
}

const matches = (matcher: string | undefined, subject: string): boolean => {
  if (!matcher) return true;
  const asRegex = Result.try(() => new RegExp(matcher).test(subject));
  return Result.getOrElse(asRegex, () => false) || matchesAny([matcher])(subject);
};

/** Valid JSON that fits in a variable. Long strings lose their middle. */
const fitting = (input: HookFacts["input"]): string => {
  const shorten = (_: string, value: unknown): unknown =>
    typeof value === "string" ? clip(value, { head: 4000, tail: 4000 }) : value;
  return (
    [JSON.stringify(input), JSON.stringify(input, shorten)].find((json) => json.length <= LONGEST_VARIABLE) ?? "{}"
  );
};

const runOne = Effect.fnUntraced(function* (
  context: ToolContext,
  event: HookEvent,
  command: string,
  { tool, input, result, savedPath }: HookFacts,
): Effect.fn.Return<ToolOutput, WorkspaceError, Scope.Scope> {
  const file = `${yield* context.workspace.scratch}/arguments.json`;
  const whole = JSON.stringify(input);
  yield* context.workspace.writeFile(file, whole);
  const env = {
    MERIS_HOOK_PHASE: PHASES[event],
    MERIS_EVENT: event,
    MERIS_TOOL_NAME: tool,
    MERIS_TOOL_ARGS: fitting(input),
    MERIS_TOOL_ARGS_FILE: file,
    MERIS_TOOL_RESULT: result?.slice(0, 8000).replaceAll("\0", ""),
    MERIS_SAVED_PATH: savedPath,
  };
  const argv =
    whole.length > LONGEST_VARIABLE ? [...bashArgv(WITH_WHOLE_ARGUMENTS), "hook", command] : bashArgv(command);
  return yield* commandOutput(context, argv, { env, stdin: whole, timeoutMs: TIMEOUT_MS, keep: KEEP });
}, Effect.scoped);

/** Runs an event's hooks in order until one fails, and returns what that one said. */
export const runHooks = Effect.fnUntraced(function* (
  context: ToolContext,
  event: HookEvent,
  facts: HookFacts,
): Effect.fn.Return<string | undefined, WorkspaceError> {
  for (const hook of context.trusted ? context.policy.hooks[event] : []) {
    const { command, matcher } = typeof hook === "string" ? { command: hook, matcher: undefined } : hook;
    if (event !== "onCommit" && !matches(matcher, event === "onSave" ? (facts.savedPath ?? "") : facts.tool)) continue;
    const { ok, text } = yield* runOne(context, event, command, facts);
    if (!ok) return `${event} hook failed: ${text}`;
  }
  return undefined;
});

/** Runs every `postEdit` sensor, and returns what those that failed said. */
export const runSensors = (context: ToolContext): Effect.Effect<ReadonlyArray<string>, WorkspaceError> =>
  Effect.forEach(context.policy.sensors.postEdit, (command) =>
    Effect.map(commandOutput(context, bashArgv(command), { timeoutMs: TIMEOUT_MS, keep: KEEP }), ({ ok, text }) =>
      ok ? [] : [`postEdit \`${command}\` failed: ${text}`],
    ),
  ).pipe(Effect.map(Arr.flatten));
