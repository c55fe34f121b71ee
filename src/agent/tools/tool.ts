import * as Data from "effect/Data";
import * as Effect from "effect/Effect";
import * as Predicate from "effect/Predicate";
import * as Rec from "effect/Record";
import * as Schema from "effect/Schema";
import type * as Scope from "effect/Scope";
import type { ToolDefinition } from "../../../services/Model.ts";
import type { Policy } from "../../../services/Policy.ts";
import type { WebService } from "../../../services/Web.ts";
import type { WorkspaceError, WorkspaceService } from "../../../services/Workspace.ts";
import type { Skill } from "../../harness/skills.ts";
import type { Category } from "../../policy/permissions.ts";
import type { ClipLimits } from "../../text/clip.ts";
import { describeSchemaError } from "../../text/schemaError.ts";
import { type BoundedOptions, runBounded } from "../../workspace/commands.ts";

/** A refusal or a failure that the model is told of, as the call's result. */
export class ToolError extends Data.TaggedError("ToolError")<{ readonly message: string }> {}

export const refuse = (message: string): Effect.Effect<never, ToolError> => Effect.fail(new ToolError({ message }));

export type ToolFailure = ToolError | WorkspaceError;

export interface ToolContext {
  readonly workspace: WorkspaceService;
  readonly policy: Policy;
  /** Whether commands that the repository's own settings name may be started. */
  readonly trusted: boolean;
  /** What a command leaves running ends with this scope, which is the turn's. */
  readonly background: Scope.Scope;
  readonly web: WebService;
  readonly skills: ReadonlyArray<Skill>;
  readonly subagent: (task: string, mode: "ask" | "plan", maxSteps: number) => Effect.Effect<string, ToolError>;
}

export interface ToolOutput {
  readonly text: string;
  readonly ok?: boolean;
  readonly diff?: string;
}

/** A call whose input has been checked, and which has not yet done anything. */
export interface PreparedCall {
  /** What the rules of the tool's category are held against: each spelling of a path, or a name. */
  readonly subjects?: ReadonlyArray<string>;
  /** A line that the shell rules are held against. */
  readonly command?: string;
  /** What the user is shown before approving. */
  readonly preview?: Effect.Effect<string, ToolFailure>;
  /** The file that it writes, from the workspace. */
  readonly saves?: string;
  readonly run: Effect.Effect<ToolOutput, ToolFailure>;
}

export interface Tool extends ToolDefinition {
  readonly category: Category;
  /** `reads` may run beside other calls, and in every mode. `commands` may change what no snapshot shows. */
  readonly effect: "reads" | "writes" | "commands" | "delegates";
  readonly prepare: (
    input: Readonly<Record<string, unknown>>,
    context: ToolContext,
  ) => Effect.Effect<PreparedCall, ToolFailure>;
}

type Fields = Readonly<Record<string, Schema.Decoder<unknown>>>;

const JSON_TYPES: Readonly<Record<string, string>> = { Number: "integer", Boolean: "boolean" };

/** Every request carries every tool, so their JSON Schemas say only what a model needs: names and types. */
export const defineTool = <const Input extends Fields>({
  input,
  prepare,
  ...about
}: Pick<Tool, "name" | "description" | "category" | "effect"> & {
  readonly input: Input;
  readonly prepare: (
    input: Schema.Struct.Type<Input>,
    context: ToolContext,
  ) => Effect.Effect<PreparedCall, ToolFailure>;
}): Tool => {
  const properties = Rec.map(input as Fields, ({ ast }) => ({ type: JSON_TYPES[ast._tag] ?? "string" }));
  const required = Object.keys(input).filter((name) => !input[name]?.ast.context?.isOptional);
  const decode = Schema.decodeUnknownEffect(
    Schema.Struct(input) as unknown as Schema.Decoder<Schema.Struct.Type<Input>>,
  );
  // Models send null for what they leave out, and numbers in quotes.
  const tidy = (raw: Readonly<Record<string, unknown>>): unknown =>
    Rec.map(Rec.filter(raw, Predicate.isNotNull), (value, name) =>
      properties[name]?.type !== "string" && typeof value === "string" && /^(?:\d+|true|false)$/.test(value)
        ? JSON.parse(value)
        : value,
    );
  return {
    ...about,
    parameters: { type: "object", properties, ...(required.length > 0 ? { required } : {}) },
    prepare: (raw, context) =>
      decode(tidy(raw)).pipe(
        Effect.mapError((error) => new ToolError({ message: `Bad arguments: ${describeSchemaError(error)}` })),
        Effect.flatMap((decoded) => prepare(decoded, context)),
      ),
  };
};

export const Count: Schema.optionalKey<Schema.Int> = Schema.optionalKey(
  Schema.Int.check(Schema.isGreaterThanOrEqualTo(0)),
);

/** How much of a tool's output the model sees. */
export const OUTPUT_LIMITS: ClipLimits = { head: 8000, tail: 16_000 };

export interface CommandOptions extends Partial<BoundedOptions> {
  readonly timeoutMs: number;
}

/** Runs a command for the agent. Its result starts with the exit code. */
export const commandOutput = (
  { workspace, policy }: Pick<ToolContext, "workspace" | "policy">,
  argv: ReadonlyArray<string>,
  options: CommandOptions,
): Effect.Effect<ToolOutput, WorkspaceError> =>
  Effect.map(
    runBounded(workspace, argv, { keep: OUTPUT_LIMITS, secrets: policy.passEnv, ...options }),
    ({ code, output, timedOut }) => ({
      ok: code === 0,
      text: `exit=${code}${timedOut ? ` (stopped after ${options.timeoutMs / 1000} s)` : ""}\n${output}`.trimEnd(),
    }),
  );
