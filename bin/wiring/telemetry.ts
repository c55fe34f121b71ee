export { layerTelemetry } from "../../layers/telemetry/index.ts";
