import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";

/** Exports spans if the environment names an OTLP endpoint. Otherwise the exporter is not even loaded. */
export const layerTelemetry: Layer.Layer<never> = Layer.unwrap(
  Effect.suspend(() =>
    process.env.OTEL_EXPORTER_OTLP_ENDPOINT?.trim() || process.env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT?.trim()
      ? Effect.promise(async () => (await import("./otlp.ts")).layerOtlp(process.env))
      : Effect.succeed(Layer.empty),
  ),
);
