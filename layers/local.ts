import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Engine } from "../services/Engine.ts";
import type { PolicyError } from "../services/Policy.ts";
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

/**
 * All that the loop needs for a folder on this machine, as `mouser run` wires it with no terminal:
 * the native engine on real providers, under the folder's own policy.
 */
export const layerLocal = (
  root: string,
): Layer.Layer<Engine | Probe | Trace | Workspace, WorkspaceError | ProbeError | PolicyError | TraceError> =>
  Layer.unwrap(
    Effect.gen(function* () {
      const workspace = yield* Workspace;
      const policy = yield* loadPolicy(workspace);
      yield* Effect.addFinalizer(() => Effect.ignore(pruneRuns(workspace)));
      const engine = Layer.provide(layerNativeEngine({ policy }), [
        layerModel({
          env: process.env,
          dotenv: {},
          modelFacts: policy.modelFacts,
          idleTimeoutMs: policy.loop.idleTimeoutSec * 1000,
        }),
        layerJsonlSessions(sessionsDir(workspace.root)),
        layerApprover("no"),
        layerMcp,
        layerWeb,
      ]);
      return Layer.mergeAll(engine, layerGitProbe(), layerJsonlTrace(traceFile(workspace.root)));
    }),
  ).pipe(Layer.provideMerge(layerLocalWorkspace({ root })));
