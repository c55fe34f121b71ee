import { resolve } from "node:path";
import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { traceFile } from "../../layers/home.ts";
import type { Policy } from "../../services/Policy.ts";
import { UsageError } from "../../services/UsageError.ts";
import type { BudgetOverrides } from "../../src/loop/budget.ts";
import { defaultModel } from "../../src/model/route.ts";
import type { RunFlags, TaskFlags } from "../commands/agent.ts";
import type { AgentFlags } from "../flags.ts";
import type { Project } from "./project.ts";
import { readNamedFile } from "./textFile.ts";

const Seconds = Schema.FiniteFromString.pipe(Schema.decodeTo(Schema.Int.check(Schema.isGreaterThanOrEqualTo(1))));

export const variable = (name: string): string | undefined => process.env[name]?.trim() || undefined;

/** A flag beats a variable, and a variable beats the policy. */
export const budgetFrom = Effect.fnUntraced(function* (
  flags: AgentFlags & { readonly nonProgressRounds?: number | undefined },
): Effect.fn.Return<BudgetOverrides, UsageError> {
  const text = variable("MOUSE_MAX_WALL_SEC");
  const message = `MOUSE_MAX_WALL_SEC must be a whole number of 1 or more, not ${text}`;
  const seconds =
    flags.maxWallSec ??
    (text ? yield* Effect.mapError(Schema.decodeEffect(Seconds)(text), () => new UsageError({ message })) : undefined);
  return {
    maxWallMs: seconds && seconds * 1000,
    maxTotalSteps: flags.maxSteps,
    maxNonProgressRounds: flags.nonProgressRounds,
    maxTokens: flags.maxTokens,
    maxCost: flags.maxCost,
  };
});

export const withOverrides = (policy: Policy, { idleTimeoutSec = policy.loop.idleTimeoutSec }: AgentFlags): Policy => ({
  ...policy,
  loop: { ...policy.loop, idleTimeoutSec },
  context: {
    ...policy.context,
    prune: {
      ...policy.context.prune,
      enabled: policy.context.prune.enabled || variable("MOUSE_TOOL_OUTPUT_PRUNE") === "1",
    },
  },
});

export const modelFrom = (named: string | undefined, { environment }: Project): Effect.Effect<string, UsageError> =>
  Effect.mapError(
    Effect.fromNullishOr(named ?? defaultModel(environment)),
    () => new UsageError({ message: "no model was named. Pass --model provider/model, or set MOUSE_MODEL." }),
  );

/** The task from the command line or a file. It may be empty. */
export const taskFrom = Effect.fnUntraced(function* ({
  task = "",
  instructionFile: file,
}: TaskFlags): Effect.fn.Return<string, UsageError> {
  if (file === undefined) return task.trim();
  if (task !== "")
    return yield* new UsageError({ message: "give the task either as text or with --instruction-file, not both" });
  const text = (yield* readNamedFile(file)).replaceAll("\r\n", "\n").trim();
  return text || (yield* new UsageError({ message: `${file}: it is empty` }));
});

/** Where a run's trace goes. */
export const logFrom = ({ log }: RunFlags, { workspace }: Project): string =>
  resolve(log ?? variable("MOUSE_HARNESS_LOG") ?? traceFile(workspace.root));
