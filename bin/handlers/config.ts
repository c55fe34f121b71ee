import { resolve } from "node:path";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { defaultConfigHome, writeBenchConfig } from "../../layers/engine/opencode/configHome.ts";
import type { PolicyError } from "../../services/Policy.ts";
import type { UsageError } from "../../services/UsageError.ts";
import type { WorkspaceError } from "../../services/Workspace.ts";
import { openCodeConfig } from "../../src/opencode/config.ts";
import { loadPolicy } from "../../src/policy/load.ts";
import { buildAgentPrompt } from "../../src/prompts/agent.ts";
import { inertJson } from "../../src/text/json.ts";
import type { ConfigFlags } from "../commands/setup.ts";
import { printErr, printOut } from "../output.ts";
import { openProject } from "../wiring/project.ts";
import { variable, withOverrides } from "../wiring/settings.ts";
export const config = Effect.fnUntraced(function* (
  flags: ConfigFlags,
): Effect.fn.Return<void, WorkspaceError | PolicyError | UsageError, Scope.Scope> {
  const project = yield* openProject(flags);
  const policy = withOverrides(yield* loadPolicy(project.workspace), {});
  const { profile = "local", model = variable("MOUSE_MODEL"), configHome = defaultConfigHome(), out } = flags;
  if (profile === "local") {
    const json = inertJson(openCodeConfig({ profile, model, policy }));
    return yield* out ? project.workspace.writeFile(resolve(out), `${json}\n`) : printOut(json);
  }
  const { file, backup } = yield* writeBenchConfig({ configHome, out, model, policy });
  yield* printErr(`Wrote ${file}.${backup ? ` Your earlier settings are in ${backup}.` : ""}`);
  yield* printOut(buildAgentPrompt("build", { profile }) ?? "");
}, Effect.scoped);
