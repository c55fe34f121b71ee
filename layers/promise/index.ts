// For hosts without Effect: `import { run, verify } from "mouser-harness/promise"`.
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import * as Struct from "effect/Struct";
import { type Approval, type ApprovalRequest, Approver } from "../../services/Approver.ts";
import { Engine } from "../../services/Engine.ts";
import type { Policy, PolicyError } from "../../services/Policy.ts";
import type { CheckResult } from "../../services/Probe.ts";
import { NO_TOKENS, type Tokens } from "../../services/Tokens.ts";
import type { Outcome } from "../../services/Trace.ts";
import { UsageError } from "../../services/UsageError.ts";
import { Workspace, type WorkspaceError, type WorkspaceService } from "../../services/Workspace.ts";
import type { BudgetOverrides } from "../../src/loop/budget.ts";
import type { LoopResult } from "../../src/loop/ending.ts";
import { runCompletionLoop } from "../../src/loop/run.ts";
import { defaultModel } from "../../src/model/route.ts";
import { loadPolicy } from "../../src/policy/load.ts";
import { parsePolicy } from "../../src/policy/parse.ts";
import type { Finding } from "../../src/verdict/Finding.ts";
import type { VerdictOptions } from "../../src/verdict/Standard.ts";
import { type Verification, verify as verifyTree } from "../../src/verdict/verify.ts";
import { AGENTS_OWN_MODEL, layerAcpEngine } from "../engine/acp/index.ts";
import { layerStandard, layerStandardEngine } from "../local.ts";
import { lockFolder } from "../lock.ts";
import { layerGitProbe } from "../probe/git/probe.ts";
import { type SandboxSettings, sandboxed } from "../workspace/sandbox/index.ts";
import type { Environment } from "../workspace/variables.ts";
import { engineOf, type HostEngine } from "./engine.ts";
import { type Job, launch } from "./launch.ts";
import { openWorkspace, type WorkspaceChoice } from "./workspace.ts";

export type { EngineEvent } from "../../services/Engine.ts";
export type { RunEvent } from "../../src/progress.ts";
export type { HostEngine, HostTurn, TurnWorkspace } from "./engine.ts";
export type { HostCommand, HostOutput, HostWorkspace } from "./workspace.ts";
export type { Job, Verification, WorkspaceChoice };

export interface JobOptions extends Omit<VerdictOptions, "policy"> {
  /** The current folder by default. */
  readonly workspace?: WorkspaceChoice | undefined;
  /** Confines tools and checks. Only the host opens paths or the network here, never the repository's policy. */
  readonly sandbox?: boolean | SandboxSettings | undefined;
  /** In the form of `.mouse/policy.json`, which it replaces. */
  readonly policy?: unknown;
  readonly signal?: AbortSignal | undefined;
}

export interface RunOptions extends JobOptions {
  readonly task: string;
  readonly model?: string | undefined;
  /** The native engine by default. `acp` is the command line of an Agent Client Protocol agent. */
  readonly engine?: HostEngine | { readonly acp: string } | undefined;
  readonly budget?: BudgetOverrides | undefined;
  /** The native engine's keys and endpoints, in place of this process's environment. */
  readonly env?: Environment | undefined;
  /** Answers the policy's `ask` rules. Without it, or if it throws, the answer is no. */
  readonly approve?: ((request: ApprovalRequest) => Approval | PromiseLike<Approval>) | undefined;
}

export interface RunResult {
  readonly outcome: Outcome;
  readonly reason: string;
  readonly rounds: number;
  readonly totalSteps: number;
  readonly tokens: Tokens;
  /** The paths that the agent changed. */
  readonly changed: ReadonlyArray<string>;
  readonly checks: ReadonlyArray<CheckResult>;
  readonly findings: ReadonlyArray<Finding>;
}

const NOT_BEGUN: RunResult = {
  outcome: "aborted",
  reason: "the run was interrupted",
  ...{ rounds: 0, totalSteps: 0, tokens: NO_TOKENS, changed: [], checks: [], findings: [] },
};

const resultOf = ({ run, ...ended }: LoopResult): RunResult => ({
  ...Struct.pick(ended, ["outcome", "reason", "rounds", "totalSteps"]),
  tokens: run.spent.tokens,
  changed: run.work.map(({ path }) => path),
  checks: run.results,
  findings: run.verdict.findings,
});

const prepare = Effect.fnUntraced(function* (
  options: JobOptions,
  mask?: Environment,
): Effect.fn.Return<readonly [WorkspaceService, VerdictOptions], WorkspaceError | PolicyError, Scope.Scope> {
  const { workspace = ".", sandbox } = options;
  const policy = options.policy === undefined ? undefined : yield* Effect.fromResult(parsePolicy(options.policy));
  const plain = yield* openWorkspace(workspace, mask);
  return [
    sandbox ? yield* sandboxed(plain, sandbox === true ? {} : sandbox) : plain,
    { ...Struct.pick(options, ["hiddenChecks", "allowFailing", "allowTestEdits", "requireChecks"]), policy },
  ];
});

const layerEngine = (
  { engine, env, approve }: RunOptions,
  workspace: WorkspaceService,
  policy: Policy,
): Layer.Layer<Engine, WorkspaceError | PolicyError, Workspace> => {
  if (engine && "turn" in engine) return Layer.succeed(Engine, engineOf(engine, workspace));
  const ask = (request: ApprovalRequest): Effect.Effect<Approval> =>
    Effect.match(
      Effect.tryPromise(async () => approve?.(request)),
      { onSuccess: (answer) => (answer === "yes" || answer === "always" ? answer : "no"), onFailure: () => "no" },
    );
  return Layer.provide(
    engine ? layerAcpEngine({ command: engine.acp, policy }) : layerStandardEngine({ policy, env }),
    Layer.succeed(Approver, { ask }),
  );
};

/** Keeps an agent working on a task until the checks pass. An abort gives the outcome `aborted`. */
export const run = (options: RunOptions): Job<RunResult> => {
  const { task, engine, budget, env = process.env } = options;
  let latest = NOT_BEGUN;
  const work = Effect.gen(function* () {
    const model = options.model ?? (engine ? AGENTS_OWN_MODEL : defaultModel({ env, dotenv: {} }));
    if (typeof task !== "string") return yield* new UsageError({ message: "no task was given" });
    if (model === undefined)
      return yield* new UsageError({ message: "no model was named. Pass model, or set MOUSE_MODEL." });
    const [workspace, verdict] = yield* prepare(options, env);
    if (!workspace.remote) yield* lockFolder(workspace.root);
    const policy = verdict.policy ?? (yield* loadPolicy(workspace));
    const onEnd = (ended: LoopResult): Effect.Effect<void> =>
      Effect.sync(() => {
        latest = resultOf(ended);
      });
    return yield* runCompletionLoop({ ...verdict, instruction: workspace.redact(task), model, budget, onEnd }).pipe(
      Effect.map(resultOf),
      Effect.provide(Layer.merge(layerStandard, layerEngine(options, workspace, policy))),
      Effect.provideService(Workspace, workspace),
    );
  });
  return launch(work, options.signal, () => latest);
};

/** Judges the working tree against a commit, `HEAD` by default, with no model. An abort rejects with its reason. */
export const verify = (options: JobOptions & { readonly base?: string | undefined } = {}): Job<Verification> =>
  launch(
    Effect.flatMap(prepare(options), ([workspace, verdict]) =>
      verifyTree(options.base ?? "HEAD", verdict).pipe(
        Effect.provide(layerGitProbe()),
        Effect.provideService(Workspace, workspace),
      ),
    ),
    options.signal,
    () => {
      throw options.signal?.reason;
    },
  );
