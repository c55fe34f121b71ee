import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import type { EngineEvent, Mode } from "../services/Engine.ts";
import type { CheckResult } from "../services/Probe.ts";
import type { RoundKind, RoundRecord } from "../services/Trace.ts";
import type { Finding } from "./verdict/Finding.ts";

export type CheckPhase = "baseline" | "check" | "resit";

/** What a front end may show while work goes on. */
export type RunEvent =
  | { readonly _tag: "Engine"; readonly event: EngineEvent; readonly mode: Mode }
  | { readonly _tag: "RoundStart"; readonly round: number; readonly kind: RoundKind }
  | { readonly _tag: "RoundEnd"; readonly round: RoundRecord }
  | { readonly _tag: "CheckStart"; readonly name: string; readonly phase: CheckPhase }
  | { readonly _tag: "CheckEnd"; readonly result: CheckResult; readonly phase: CheckPhase }
  | { readonly _tag: "ReviewStart" }
  | { readonly _tag: "Findings"; readonly findings: ReadonlyArray<Finding> }
  | { readonly _tag: "Notice"; readonly level: "info" | "warn"; readonly message: string };

export type Observer = (event: RunEvent) => Effect.Effect<void>;

/** Receives the events of a run or a verification. By default nobody does. */
export const Progress: Context.Reference<Observer> = Context.Reference<Observer>("mouser/Progress", {
  defaultValue: () => () => Effect.void,
});

export const announce = (event: RunEvent): Effect.Effect<void> => Progress.use((observe) => observe(event));
