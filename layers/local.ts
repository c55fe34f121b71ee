import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Approver } from "../services/Approver.ts";
import type { Engine } from "../services/Engine.ts";
import type { Policy, PolicyError } from "../services/Policy.ts";
import type { Probe, ProbeError } from "../services/Probe.ts";
import type { Trace, TraceError } from "../services/Trace.ts";
import { Workspace, type WorkspaceError } from "../services/Workspace.ts";
import { loadPolicy } from "../src/policy/load.ts";
import { pruneRuns } from "../src/runs/store.ts";
import { layerApprover } from "./approver/fixed.ts";
import { layerNativeEngine } from "./engine/native.ts";
import { sessionsDir, traceFile } from "./home.ts";
import { layerMcp } from "./mcp/live.ts";
import { layerModel } from "./model/live.ts";
import { layerGitProbe } from "./probe/git/probe.ts";
import { layerJsonlSessions } from "./sessions/jsonl.ts";
import { layerJsonlTrace } from "./trace/jsonl.ts";
import { layerWeb } from "./web/live.ts";
import { layerLocalWorkspace } from "./workspace/local.ts";
import type { Environment } from "./workspace/variables.ts";

export interface StandardEngineOptions {
  /** Replaces the folder's own. */
  readonly policy?: Policy | undefined;
  /** Where keys and endpoints are read, in place of this process's environment. */
  readonly env?: Environment | undefined;
}

/** The native engine on real providers, with its sessions under `MOUSE_HOME`. */
export const layerStandardEngine = (
  options: StandardEngineOptions = {},
): Layer.Layer<Engine, WorkspaceError | PolicyError, Workspace | Approver> =>
  Layer.unwrap(
    Effect.gen(function* () {
      const workspace = yield* Workspace;
      const policy = options.policy ?? (yield* loadPolicy(workspace));
      return Layer.provide(layerNativeEngine({ policy }), [
        layerModel({
          env: options.env ?? process.env,
          dotenv: {},
          modelFacts: policy.modelFacts,
          idleTimeoutMs: policy.loop.idleTimeoutSec * 1000,
        }),
        layerJsonlSessions(sessionsDir(workspace.root)),
        layerMcp,
        layerWeb,
      ]);
    }),
  );

/** The git probe and a trace under `MOUSE_HOME`, for any workspace. Old runs are pruned at the end. */
export const layerStandard: Layer.Layer<Probe | Trace, ProbeError | TraceError, Workspace> = Layer.unwrap(
  Effect.gen(function* () {
    const workspace = yield* Workspace;
    yield* Effect.addFinalizer(() => Effect.ignore(pruneRuns(workspace)));
    return Layer.merge(layerGitProbe(), layerJsonlTrace(traceFile(workspace.root)));
  }),
);

/** All that the loop needs for a folder on this machine, as `mouser run` wires it with no terminal. */
export const layerLocal = (
  root: string,
): Layer.Layer<Engine | Probe | Trace | Workspace, WorkspaceError | ProbeError | PolicyError | TraceError> =>
  Layer.merge(layerStandard, Layer.provide(layerStandardEngine(), layerApprover("no"))).pipe(
    Layer.provideMerge(layerLocalWorkspace({ root })),
  );
