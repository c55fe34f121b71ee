import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import { layerAcpEngine } from "../../layers/engine/acp/index.ts";
import { layerMcp } from "../../layers/mcp/live.ts";
import { countsCost } from "../../layers/model/facts.ts";
import { layerModel } from "../../layers/model/live.ts";
import { clientFor } from "../../layers/model/post.ts";
import { layerWeb } from "../../layers/web/live.ts";
import { Approver, type ApproverService } from "../../services/Approver.ts";
import { Engine, type EngineError, type EngineService } from "../../services/Engine.ts";
import { Model } from "../../services/Model.ts";
import type { Policy } from "../../services/Policy.ts";
import { Sessions, type SessionsService } from "../../services/Sessions.ts";
import { UsageError } from "../../services/UsageError.ts";
import { Workspace, type WorkspaceError } from "../../services/Workspace.ts";
import { makeNativeEngine } from "../../src/agent/engine.ts";
import { requireUsage } from "../../src/model/metered.ts";
import { resolveRoute } from "../../src/model/route.ts";
import type { Observer } from "../../src/progress.ts";
import type { AgentFlags } from "../flags.ts";
import type { EngineName } from "./choice.ts";
import type { Project } from "./project.ts";
import { withOverrides } from "./settings.ts";

export interface EngineRequest {
  readonly name: EngineName;
  readonly project: Project;
  readonly sessions: SessionsService;
  readonly policy: Policy;
  readonly top: string;
  readonly model: string;
  readonly flags: AgentFlags & { readonly approve?: boolean | undefined };
  readonly approver: ApproverService;
  readonly observe: Observer;
}

export interface WiredEngine {
  readonly engine: EngineService;
  /** The settings file that the bench profile wrote. */
  readonly configFile?: string | undefined;
}

export type WiringError = UsageError | EngineError | WorkspaceError;

const native = Effect.fnUntraced(function* (
  request: EngineRequest,
): Effect.fn.Return<WiredEngine, WiringError, Scope.Scope> {
  const { project, sessions, approver, top, model, flags } = request;
  const policy = withOverrides(request.policy, flags);
  const route = yield* resolveRoute(model, project.environment);

  // It loads while git takes the first snapshot.
  yield* Effect.forkScoped(
    Effect.delay(
      Effect.sync(() => clientFor(new URL(route.baseUrl))),
      1,
    ),
  );
  const services = Layer.mergeAll(
    layerModel({
      ...project.environment,
      modelFacts: policy.modelFacts,
      idleTimeoutMs: policy.loop.idleTimeoutSec * 1000,
    }),
    layerMcp,
    layerWeb,
    Layer.succeed(Sessions, sessions),
    Layer.succeed(Approver, approver),
  ).pipe(Layer.provideMerge(Layer.succeed(Workspace, project.workspace)));
  const needs = {
    tokens: flags.maxTokens !== undefined,
    cost: flags.maxCost !== undefined && !(yield* countsCost(route, policy.modelFacts)),
  };
  const engine = Effect.updateService(makeNativeEngine({ policy, top, approve: flags.approve }), Model, (live) =>
    requireUsage(live, needs),
  );
  return {
    engine: yield* Effect.provide(engine, yield* Layer.build(services)),
  };
});

const openCode = Effect.fnUntraced(function* ({
  project,
  model,
  flags,
  ...request
}: EngineRequest): Effect.fn.Return<WiredEngine, WiringError, Scope.Scope> {
  if (flags.approve)
    return yield* new UsageError({ message: "--approve needs the native engine, as OpenCode cannot ask during a run" });
  const { layerOpenCode, locateOpenCode, defaultConfigHome, writeBenchConfig } = yield* Effect.promise(
    () => import("../../layers/engine/opencode/index.ts"),
  );
  const bin = yield* locateOpenCode({ flag: flags.opencodeBin, env: process.env, cwd: process.cwd() });
  const { profile = "local", configHome = defaultConfigHome(), yolo } = flags;
  const policy = withOverrides(request.policy, flags);
  const written = profile === "bench" ? yield* writeBenchConfig({ configHome, model, policy }) : undefined;
  if (written?.backup)
    yield* request.observe({
      _tag: "Notice",
      level: "warn",
      message: `Your earlier settings are in ${written.backup}.`,
    });
  const layer = Layer.provide(
    layerOpenCode({ bin, profile, policy, model, configHome, yolo }),
    Layer.succeed(Workspace, project.workspace),
  );
  return { engine: Context.get(yield* Layer.build(layer), Engine), configFile: written?.file };
});

const acp = Effect.fnUntraced(function* ({
  project,
  policy,
  flags,
  approver,
}: EngineRequest): Effect.fn.Return<WiredEngine, WiringError, Scope.Scope> {
  if (flags.maxSteps !== undefined)
    return yield* new UsageError({ message: "the acp engine does not count steps, so --max-steps could not hold" });
  const layer = Layer.provide(
    layerAcpEngine({ command: flags.agentCommand ?? "", policy: withOverrides(policy, flags), approve: flags.approve }),
    [Layer.succeed(Workspace, project.workspace), Layer.succeed(Approver, approver)],
  );
  return { engine: Context.get(yield* Layer.build(layer), Engine) };
});

export const openEngine = (request: EngineRequest): Effect.Effect<WiredEngine, WiringError, Scope.Scope> => {
  const { name, flags, project } = request;
  const message =
    (name !== "native" &&
      flags.sandbox &&
      `--sandbox needs the native engine, as the ${name} engine runs its tools in the process that holds its keys`) ||
    // A copy of the project that is plain and local must not pass for what was asked for.
    (flags.sandbox && !project.workspace.confined && "--sandbox does not go with this command") ||
    (flags.execPrefix && !project.workspace.remote && "--exec-prefix does not go with this command") ||
    (name === "opencode" &&
      project.workspace.remote &&
      "the opencode engine works on local files, so it cannot use a remote workspace");
  return message ? Effect.fail(new UsageError({ message })) : { native, opencode: openCode, acp }[name](request);
};
