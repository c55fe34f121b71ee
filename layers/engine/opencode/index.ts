export { COMPATIBLE_VERSIONS, findOpenCode, openCodeVersion, versionVerdict } from "./binary.ts";
export { defaultConfigHome, writeBenchConfig } from "./configHome.ts";
export { layerOpenCode, type OpenCodeOptions } from "./layer.ts";
export { locateOpenCode } from "./locate.ts";
