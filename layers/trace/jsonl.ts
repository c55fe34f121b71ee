import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import { Trace, TraceError, type TraceService } from "../../services/Trace.ts";
import type { WorkspaceError } from "../../services/Workspace.ts";
import { stamp } from "../../src/trace.ts";
import { openAppendLog } from "../appendLog.ts";

/** Appends to a JSON Lines file, which is closed with the scope. */
export const openTrace = Effect.fnUntraced(function* (
  file: string,
): Effect.fn.Return<TraceService, TraceError, Scope.Scope> {
  const explain = Effect.mapError(
    (error: WorkspaceError) => new TraceError({ message: `cannot write the trace ${file}: ${error.message}` }),
  );
  const append = yield* explain(openAppendLog(file));
  return { file, write: (entry) => explain(Effect.flatMap(stamp(entry), append)) };
});

export const layerJsonlTrace = (file: string): Layer.Layer<Trace, TraceError> => Layer.effect(Trace, openTrace(file));
