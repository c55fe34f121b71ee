import * as Effect from "effect/Effect";
import { EngineError } from "../../../services/Engine.ts";
import { findOpenCode, type Lookup, namedOpenCode } from "./binary.ts";

const notFound = (name: string | undefined): EngineError =>
  new EngineError({
    reason: "NotFound",
    message: name
      ? `OpenCode was not found: ${name} is not an executable file. Check --opencode-bin and MOUSE_OPENCODE_BIN.`
      : "OpenCode was not found on PATH or in node_modules/.bin. Install it with `npm install -g opencode-ai`, or name it with --opencode-bin.",
  });

/** Looks at the flag, `MOUSE_OPENCODE_BIN`, `PATH`, and `node_modules/.bin` from `cwd` upwards. */
export const locateOpenCode = (lookup: Lookup): Effect.Effect<string, EngineError> =>
  Effect.suspend(() => {
    const bin = findOpenCode(lookup);
    return bin ? Effect.succeed(bin) : Effect.fail(notFound(namedOpenCode(lookup)));
  });
