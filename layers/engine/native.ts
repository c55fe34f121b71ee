import * as Layer from "effect/Layer";
import { Engine } from "../../services/Engine.ts";
import { makeNativeEngine, type NativeOptions, type NativeServices } from "../../src/agent/engine.ts";

/** Mouser's own agent, on whatever model, workspace, sessions and approver are provided. */
export const layerNativeEngine = (options: NativeOptions): Layer.Layer<Engine, never, NativeServices> =>
  Layer.effect(Engine, makeNativeEngine(options));
