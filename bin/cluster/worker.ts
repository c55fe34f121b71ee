import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { DEFAULT_CONCURRENCY, defaultWorkerName, layerWorker } from "../../layers/cluster/postgres.ts";
import { layerMemorySessions } from "../../layers/sessions/memory.ts";
import { Engine } from "../../services/Engine.ts";
import { Sessions } from "../../services/Sessions.ts";
import { UsageError } from "../../services/UsageError.ts";
import { Workspace } from "../../services/Workspace.ts";
import { unattended } from "../../src/agent/unattended.ts";
import type { WorkerSettings } from "../../src/cluster/work.ts";
import { defaultModel, resolveRoute } from "../../src/model/route.ts";
import { Progress } from "../../src/progress.ts";
import { plural } from "../../src/text/words.ts";
import type { WorkerFlags } from "../commands/cluster.ts";
import type { CommandError } from "../exit.ts";
import { chooseEngine, type EngineName, installedBy } from "../wiring/choice.ts";
import { openEngine } from "../wiring/engine.ts";
import { withDatabase } from "./connect.ts";

/** The engine as `mouser run` wires it with no terminal. A repository's `.env` has no say in a worker's models. */
const engineFor =
  (name: EngineName, flags: WorkerFlags): WorkerSettings["engine"] =>
  ({ job, model, policy }) =>
    Layer.effect(
      Engine,
      Effect.gen(function* () {
        const workspace = yield* Workspace;
        const { engine } = yield* openEngine({
          name,
          project: { workspace, environment: { env: process.env } },
          sessions: yield* Sessions,
          policy,
          top: workspace.root,
          model,
          flags: { ...flags, maxTokens: job.budget?.maxTokens, maxCost: job.budget?.maxCost },
          approver: unattended(flags),
          observe: yield* Progress,
        });
        return engine;
      }),
    ).pipe(Layer.provide(layerMemorySessions()));

export const worker = (flags: WorkerFlags): Effect.Effect<void, CommandError> =>
  withDatabase(
    "worker",
    flags.database,
    Effect.fnUntraced(function* ({ database, label }) {
      const { name = defaultWorkerName(), concurrency = DEFAULT_CONCURRENCY } = flags;
      const engine = yield* chooseEngine(flags);
      if (flags.profile === "bench")
        return yield* new UsageError({ message: "--profile bench writes one settings file, which runs cannot share" });
      const model = flags.model ?? defaultModel({ env: process.env });
      // A worker without its key would fail every run in the queue.
      if (model !== undefined && engine === "native") yield* resolveRoute(model, { env: process.env });
      const ownPaths = installedBy(engine);
      yield* Layer.build(
        layerWorker({ database, name, concurrency, model, ownPaths, engine: engineFor(engine, flags) }),
      );
      yield* Effect.logInfo(`${name} is ready for ${plural(concurrency, "run")} at a time from ${label}`);
      return yield* Effect.never;
    }, Effect.scoped),
  );
