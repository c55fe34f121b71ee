import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import { layerMcp } from "../../layers/mcp/live.ts";
import { countsCost } from "../../layers/model/facts.ts";
import { layerModel } from "../../layers/model/live.ts";
import { layerWeb } from "../../layers/web/live.ts";
import { Approver, type ApproverService } from "../../services/Approver.ts";
import { Engine, type EngineError, type EngineService } from "../../services/Engine.ts";
import { Model } from "../../services/Model.ts";
import type { Policy } from "../../services/Policy.ts";
import { type Session, type SessionError, Sessions, type SessionsService } from "../../services/Sessions.ts";
import { UsageError } from "../../services/UsageError.ts";
import { Workspace, type WorkspaceError } from "../../services/Workspace.ts";
import { makeNativeEngine } from "../../src/agent/engine.ts";
import { requireUsage } from "../../src/model/metered.ts";
import { resolveRoute } from "../../src/model/route.ts";
import type { AgentFlags, EngineFlags, SessionFlags } from "../flags.ts";
import { printErr } from "../output.ts";
import type { Project } from "./project.ts";
import { variable, withOverrides } from "./settings.ts";

export type EngineName = "native" | "opencode";

/** OpenCode is chosen by name, or by anything that only it understands. */
export const chooseEngine = (flags: EngineFlags): Effect.Effect<EngineName, UsageError> => {
  const given = Object.entries({
    "--profile": flags.profile,
    "--config-home": flags.configHome,
    "--opencode-bin": flags.opencodeBin,
  });
  const flag = given.find(([, value]) => value !== undefined)?.[0];
  if (flags.engine === "native" && flag)
    return Effect.fail(new UsageError({ message: `${flag} is for OpenCode, and does not go with --engine native` }));
  const byVariable = variable("MOUSE_OPENCODE_BIN") || variable("MOUSE_TOOL_OUTPUT_PRUNE") === "1";
  return Effect.succeed(flags.engine ?? (flag || byVariable ? "opencode" : "native"));
};

export interface SessionChoice {
  readonly engine: EngineName;
  readonly id: string | undefined;
  /** The native session, if it exists yet. */
  readonly session: Session | undefined;
}

/** `--session-id` names a native session. `--session` does if there is one of that name, and otherwise OpenCode's. */
export const chooseSession = Effect.fnUntraced(function* (
  flags: EngineFlags & SessionFlags,
  sessions: SessionsService,
): Effect.fn.Return<SessionChoice, UsageError | SessionError> {
  if (flags.session && flags.sessionId)
    return yield* new UsageError({ message: "pass either --session or --session-id, not both" });
  const [engine, id] = [yield* chooseEngine(flags), flags.session ?? flags.sessionId];
  if (id === undefined || engine === "opencode") return { engine, id, session: undefined };
  if (!/^[\w-]{1,100}$/.test(id))
    return yield* new UsageError({ message: `a session's id is letters, digits, - and _, not ${id}` });
  const mayBeNew = flags.sessionId !== undefined || (flags.engine === undefined && id.startsWith("ses_"));
  const session = yield* Effect.catchIf(
    sessions.read(id),
    ({ reason }) => reason === "NotFound" && mayBeNew,
    () => Effect.undefined,
  );
  return { engine: session || flags.sessionId ? "native" : "opencode", id, session };
});

export interface EngineRequest {
  readonly name: EngineName;
  readonly project: Project;
  readonly sessions: SessionsService;
  readonly policy: Policy;
  readonly top: string;
  readonly model: string;
  readonly flags: AgentFlags & { readonly approve?: boolean | undefined };
  readonly approver: ApproverService;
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
  if (written?.backup) yield* printErr(`Your earlier settings are in ${written.backup}.`);
  const layer = Layer.provide(
    layerOpenCode({ bin, profile, policy, model, configHome, yolo }),
    Layer.succeed(Workspace, project.workspace),
  );
  return { engine: Context.get(yield* Layer.build(layer), Engine), configFile: written?.file };
});

export const openEngine = (request: EngineRequest): Effect.Effect<WiredEngine, WiringError, Scope.Scope> =>
  request.name === "native" ? native(request) : openCode(request);
