import * as Effect from "effect/Effect";
import type { EngineEvent } from "../../services/Engine.ts";
import { type CheckResult, Probe, type ProbeError } from "../../services/Probe.ts";
import { Trace, type TraceEntry, type TraceError } from "../../services/Trace.ts";
import { announce } from "../progress.ts";
import type { Finding } from "../verdict/Finding.ts";
import { noteState, type RunState } from "./RunState.ts";

const traceNotice = (level: "info" | "warn", message: string): Effect.Effect<void, TraceError, Trace> =>
  writeTrace({ type: "mouse.event", event: { type: "notice", level, message } });

/** Says something to the user, and in the trace. */
export const notice = (level: "info" | "warn", message: string): Effect.Effect<void, TraceError, Trace> =>
  Effect.andThen(announce({ _tag: "Notice", level, message }), traceNotice(level, message));

export const writeTrace = (entry: TraceEntry): Effect.Effect<void, TraceError, Trace> =>
  Trace.use((trace) => trace.write(entry));

export const traceCheck = ({ name, pass, excerpt, exitCode }: CheckResult): Effect.Effect<void, TraceError, Trace> =>
  writeTrace({
    type: "mouse.event",
    event: pass
      ? { type: "check_status", name, conclusion: "success" }
      : {
          type: "check_status",
          name,
          conclusion: "failure",
          detail: exitCode === null ? "timed out" : excerpt.slice(-1500),
          retryable: true,
        },
  });

export const traceEngineEvent = (event: EngineEvent): Effect.Effect<void, TraceError, Trace> => {
  if (event._tag === "Attempt") return writeTrace({ type: "mouse.attempt", ...event.attempt });
  return event._tag === "Notice" ? traceNotice(event.level, event.message) : Effect.void;
};

/** Stores the state beside the run's snapshots, for `undo`, `report` and resuming. */
export const checkpoint = (state: RunState): Effect.Effect<RunState, ProbeError, Probe> =>
  Probe.use((probe) => Effect.andThen(probe.keep(JSON.stringify(state)), noteState(state)));

export const traceFinding = ({ message, waivedBy }: Finding): Effect.Effect<void, TraceError, Trace> =>
  waivedBy ? traceNotice("info", `waived by ${waivedBy}: ${message}`) : traceNotice("warn", message);
