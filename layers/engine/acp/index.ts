import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Approver } from "../../../services/Approver.ts";
import { Engine } from "../../../services/Engine.ts";
import type { Workspace } from "../../../services/Workspace.ts";
import type { AcpOptions } from "./options.ts";

export { type AcpOptions, AGENTS_OWN_MODEL } from "./options.ts";

/** Any Agent Client Protocol agent, in one process that starts with the first turn. The SDK loads with the layer. */
export const layerAcpEngine = (options: AcpOptions): Layer.Layer<Engine, never, Workspace | Approver> =>
  Layer.effect(
    Engine,
    Effect.flatMap(
      Effect.promise(() => import("./engine.ts")),
      ({ makeAcpEngine }) => makeAcpEngine(options),
    ),
  );
