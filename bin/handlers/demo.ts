import { delimiter, dirname } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import { layerApprover } from "../../layers/approver/fixed.ts";
import { layerNativeEngine } from "../../layers/engine/native.ts";
import { layerMcp } from "../../layers/mcp/live.ts";
import { layerScriptedModel } from "../../layers/model/scripted.ts";
import { layerGitProbe } from "../../layers/probe/git/probe.ts";
import { layerMemorySessions } from "../../layers/sessions/memory.ts";
import { layerMemoryTrace } from "../../layers/trace/memory.ts";
import { layerWeb } from "../../layers/web/live.ts";
import { localWorkspace } from "../../layers/workspace/local.ts";
import { localFiles } from "../../layers/workspace/localFiles.ts";
import { DEFAULT_POLICY } from "../../services/Policy.ts";
import { Workspace, type WorkspaceError } from "../../services/Workspace.ts";
import { DEMO_FILES, DEMO_REPLIES, DEMO_TASK } from "../../src/demo.ts";
import { type LoopError, runCompletionLoop } from "../../src/loop/run.ts";
import { capture } from "../../src/workspace/commands.ts";
import { Ended } from "../exit.ts";
import { painter, printOut } from "../output.ts";
import { showProgress } from "../views/progress.ts";
import { openScreen } from "../views/screen.ts";
import { runSummary } from "../views/summary.ts";
/** The real loop, tools and checks, in a scratch repository that is deleted afterwards. Only the model is scripted. */
export const demo = Effect.fnUntraced(function* (): Effect.fn.Return<
  void,
  LoopError | WorkspaceError | Ended,
  Scope.Scope
> {
  const files = localFiles("/");
  const scratch = yield* files.scratch;
  for (const [path, text] of Object.entries(DEMO_FILES)) yield* files.writeFile(`${scratch}/shop/${path}`, text);
  const PATH = [dirname(process.execPath), process.env.PATH].join(delimiter);
  const workspace = yield* localWorkspace({ root: `${scratch}/shop`, env: { MOUSE_HOME: `${scratch}/home`, PATH } });
  yield* capture(workspace, ["git", "init", "-q"]);

  yield* printOut(
    "The model in this demo is scripted. The loop, the tools and the tests are real, and run in a scratch repository.",
  );
  yield* printOut(`Task: ${DEMO_TASK}\n`);
  const screen = yield* openScreen;
  const layers = Layer.mergeAll(
    layerNativeEngine({ policy: DEFAULT_POLICY }),
    layerGitProbe(),
    layerMemoryTrace(),
  ).pipe(
    Layer.provide([layerScriptedModel(DEMO_REPLIES), layerMemorySessions(), layerApprover("no"), layerMcp, layerWeb]),
    Layer.provide(Layer.succeed(Workspace, workspace)),
  );
  const onEvent = showProgress(screen, { detailed: true });
  const result = yield* Effect.provide(
    runCompletionLoop({ instruction: DEMO_TASK, model: "scripted", onEvent }),
    layers,
  );
  screen.status(undefined);
  yield* printOut(runSummary({ ...result, runId: "" }, painter(process.stdout)));
  return yield* new Ended({ ending: result.outcome });
}, Effect.scoped);
