import * as Layer from "effect/Layer";

export const layerTelemetry: Layer.Layer<never> = Layer.empty;
