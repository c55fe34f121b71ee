import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Schema from "effect/Schema";
import type { EngineEvent } from "../../services/Engine.ts";
import type { Message, ToolCall } from "../../services/Model.ts";
import type { Policy } from "../../services/Policy.ts";
import { clip } from "../text/clip.ts";
import { CHARS_PER_TOKEN } from "./history.ts";
import { runHooks, runSensors } from "./hooks.ts";
import type { Permit } from "./permit.ts";
import { refuse, type Tool, type ToolContext, type ToolFailure, type ToolOutput } from "./tools/tool.ts";

export type Emit = (event: EngineEvent) => Effect.Effect<void>;

export interface CallEnvironment {
  readonly tools: ReadonlyArray<Tool>;
  readonly context: ToolContext;
  readonly permit: Permit;
  readonly emit: Emit;
}

const MOST_AT_ONCE = 8;

const decodeArguments = Schema.decodeUnknownOption(Schema.fromJsonString(Schema.Record(Schema.String, Schema.Unknown)));

/** Permissions, guard rails and approval, then the pre hook, the tool, and what follows a save or a commit. */
const perform = Effect.fnUntraced(function* (
  { context, permit, emit }: CallEnvironment,
  tool: Tool,
  input: Readonly<Record<string, unknown>>,
  repeats: boolean,
): Effect.fn.Return<ToolOutput, ToolFailure> {
  const call = yield* tool.prepare(input, context);
  yield* permit(tool, call, repeats);
  const facts = { tool: tool.name, input, savedPath: call.saves };
  const objection = yield* runHooks(context, "preToolUse", facts);
  if (objection) return yield* refuse(`The call was not made. The ${objection}`);

  const output = yield* Effect.catchTag(call.run, "ToolError", ({ message }) =>
    Effect.succeed<ToolOutput>({ ok: false, text: message }),
  );
  const warn = (message: string | undefined): Effect.Effect<void> =>
    message ? emit({ _tag: "Notice", level: "warn", message }) : Effect.void;
  const saved = output.ok !== false && call.saves !== undefined;
  const complaints = saved ? [yield* runHooks(context, "onSave", facts), ...(yield* runSensors(context))] : [];
  if (output.ok && tool.name === "git_commit") yield* warn(yield* runHooks(context, "onCommit", facts));
  const text = [output.text, ...complaints].filter(Boolean).join("\n");
  yield* warn(yield* runHooks(context, "postToolUse", { ...facts, result: context.workspace.redact(text) }));
  return { ...output, text };
});

const withinPolicy = ({ context: { prune, maxToolTokens } }: Policy, text: string): string => {
  const advice = "ask for a smaller part to see them";
  const pruned =
    prune.enabled && text.length > prune.thresholdChars
      ? clip(text, { head: prune.headChars, tail: prune.tailChars }, advice)
      : text;
  const half = ((maxToolTokens ?? Infinity) * CHARS_PER_TOKEN) / 2;
  return pruned.length > 2 * half ? clip(pruned, { head: half, tail: half }, advice) : pruned;
};

const answer = Effect.fnUntraced(
  function* (
    environment: CallEnvironment,
    { id, name, arguments: raw }: ToolCall,
    repeats: boolean,
  ): Effect.fn.Return<Message> {
    const { tools, context, emit } = environment;
    const tool = tools.find((candidate) => candidate.name === name);
    const input = Option.getOrUndefined(decodeArguments(raw.trim() || "{}"));
    const use = { id, name, input: input ?? {} };
    yield* emit({ _tag: "ToolStart", tool: use });
    const attempt = !tool
      ? refuse(
          `There is no tool ${name} in this mode. The tools are: ${tools.map((known) => known.name).join(", ") || "none"}.`,
        )
      : input
        ? perform(environment, tool, input, repeats)
        : refuse(
            "The arguments are not a JSON object, so nothing was done. If they were cut off, send less at a time.",
          );
    const {
      ok = true,
      text,
      diff,
    } = yield* Effect.catch(attempt, ({ message }) => Effect.succeed<ToolOutput>({ ok: false, text: message }));
    const output = withinPolicy(context.policy, context.workspace.redact(text));
    yield* emit({ _tag: "ToolEnd", tool: use, ok, output, diff: diff && context.workspace.redact(diff) });
    return { role: "tool", callId: id, ok, text: output };
  },
  Effect.withSpan("mouser.tool", (_environment, { name }) => ({ attributes: { name } })),
);

/** Answers a step's calls in order, and stores each answer. Neighbours that only read run at once. */
export const answerCalls = Effect.fnUntraced(function* <E>(
  environment: CallEnvironment,
  calls: ReadonlyArray<ToolCall>,
  repeats: boolean,
  store: (message: Message) => Effect.Effect<void, E>,
): Effect.fn.Return<void, E> {
  const onlyReads = ({ name }: ToolCall): boolean =>
    environment.tools.some((tool) => tool.name === name && (tool.effect === "reads" || tool.effect === "delegates"));
  const batches = Arr.isReadonlyArrayNonEmpty(calls)
    ? Arr.groupWith(calls, (a, b) => onlyReads(a) && onlyReads(b))
    : [];
  for (const batch of batches) {
    const answers = yield* Effect.forEach(batch, (call) => answer(environment, call, repeats), {
      concurrency: MOST_AT_ONCE,
    });
    yield* Effect.forEach(answers, store, { discard: true });
  }
});
