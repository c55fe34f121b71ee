import * as Cause from "effect/Cause";
import * as ConfigProvider from "effect/ConfigProvider";
import * as Console from "effect/Console";
import * as Effect from "effect/Effect";
import * as FetchHttpClient from "effect/http/FetchHttpClient";
import * as Layer from "effect/Layer";
import * as OtlpSerialization from "effect/observability/OtlpSerialization";
import * as OtlpTracer from "effect/observability/OtlpTracer";
import * as Rec from "effect/Record";
import { makeRedact } from "../../src/secrets.ts";
import { MOUSE_VERSION } from "../../src/version.ts";
import type { Environment } from "../workspace/variables.ts";

const WORD = /^[\w:./@-]{1,64}$/;

/**
 * Only numbers, flags and single words leave the machine. An error's message can quote a prompt or a key,
 * and a check that has no name goes by its command.
 */
const scrub = (span: OtlpTracer.OtlpSpan, redact: (text: string) => string): OtlpTracer.OtlpSpan => {
  const words = (attributes: OtlpTracer.OtlpSpan["attributes"]): OtlpTracer.OtlpSpan["attributes"] =>
    attributes.filter(({ value }) => {
      if (typeof value.stringValue === "string") return WORD.test(redact(value.stringValue));
      return [value.intValue, value.doubleValue, value.boolValue].some((plain) => plain !== undefined);
    });
  return {
    ...span,
    attributes: words(span.attributes),
    status: { code: span.status.code },
    events: span.events
      .filter(({ name }) => name === "exception")
      .map((event) => ({
        ...event,
        attributes: words(event.attributes.filter(({ key }) => !/message|stacktrace/.test(key))),
      })),
  };
};

const layerScrubbed = (
  env: Environment,
): Layer.Layer<OtlpSerialization.OtlpSerialization, never, OtlpSerialization.OtlpSerialization> =>
  Layer.effect(
    OtlpSerialization.OtlpSerialization,
    Effect.map(OtlpSerialization.OtlpSerialization, (plain) => {
      const redact = makeRedact(env);
      return {
        ...plain,
        traces: ({ resourceSpans }) =>
          plain.traces({
            resourceSpans: resourceSpans.map((resource) => ({
              ...resource,
              scopeSpans: resource.scopeSpans.map((scoped) => ({
                ...scoped,
                spans: scoped.spans.map((span) => scrub(span, redact)),
              })),
            })),
          }),
      };
    }),
  );

// Telemetry is never worth a run.
const doWithout = (why: string): Layer.Layer<never> =>
  Layer.effectDiscard(Console.error(`mouser: no spans are exported: ${why}`));

export const layerOtlp = (env: Environment): Layer.Layer<never> => {
  const given = Rec.filter(env, (value, name): value is string => name.startsWith("OTEL_") && Boolean(value?.trim()));
  const protocol = given.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL ?? given.OTEL_EXPORTER_OTLP_PROTOCOL ?? "http/json";
  const encoding = { "http/json": OtlpSerialization.layerJson, "http/protobuf": OtlpSerialization.layerProtobuf }[
    protocol
  ];
  if (encoding === undefined) return doWithout("OTEL_EXPORTER_OTLP_PROTOCOL must be http/json or http/protobuf");
  if (!/^\s*https?:\/\/\S/i.test(given.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? given.OTEL_EXPORTER_OTLP_ENDPOINT ?? ""))
    return doWithout("OTEL_EXPORTER_OTLP_ENDPOINT must be a URL such as http://localhost:4318");
  const defaults = { OTEL_TRACES_EXPORTER: "otlp", OTEL_SERVICE_NAME: "mouser", OTEL_EXPORTER_OTLP_TIMEOUT: "2000" };
  return OtlpTracer.layerFromConfig({ resource: { serviceVersion: MOUSE_VERSION } }).pipe(
    Layer.provide([Layer.provide(layerScrubbed(env), encoding), FetchHttpClient.layer]),
    Layer.provide(ConfigProvider.layer(ConfigProvider.fromEnv({ env: { ...defaults, ...given } }))),
    // The error itself could quote a header's key.
    Layer.catchCause((cause) =>
      doWithout(`${/OTEL_\w+/.exec(Cause.pretty(cause))?.[0] ?? "an OTEL_ variable"} is not valid`),
    ),
  );
};
