import { findOpenCode, openCodeVersion } from "../layers/engine/opencode/binary.ts";
import { MOUSE_VERSION } from "../src/version.ts";

export const versionLine = async (flag?: string): Promise<string> => {
  const bin = findOpenCode({ flag, env: process.env, cwd: process.cwd() });
  return `mouse/${MOUSE_VERSION} opencode/${(bin && (await openCodeVersion(bin))) ?? "unavailable"}`;
};
