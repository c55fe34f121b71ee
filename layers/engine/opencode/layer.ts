import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Rec from "effect/Record";
import * as Stream from "effect/Stream";
import { Engine, EngineError, type EngineService } from "../../../services/Engine.ts";
import { type ExecEvent, Workspace, type WorkspaceError } from "../../../services/Workspace.ts";
import { answerCommands } from "../../../src/opencode/commands.ts";
import { type ConfigOptions, mergeConfig } from "../../../src/opencode/config.ts";
import { argumentsOf, type Invocation, variablesOf } from "../../../src/opencode/invocation.ts";
import { usersConfig } from "../../../src/opencode/loading.ts";
import { PLUGIN_SOURCE } from "../../../src/opencode/plugin.ts";
import { projectConfigPaths, providersOf, undoSchemaLines } from "../../../src/opencode/projectConfig.ts";
import { runTurn } from "../../../src/opencode/turn.ts";
import { makeRedact } from "../../../src/secrets.ts";
import { folderReader } from "../../../src/workspace/reader.ts";
import type { Environment } from "../../workspace/variables.ts";
import { defaultConfigHome } from "./configHome.ts";

export interface OpenCodeOptions extends ConfigOptions {
  /** The executable, as `locateOpenCode` finds it. */
  readonly bin: string;
  /** A folder of settings, agents and plugins that OpenCode lays over the user's own. */
  readonly configHome?: string | undefined;
  /** Allows what the policy would ask about. */
  readonly yolo?: boolean | undefined;
  /** OpenCode's environment, keys included. The default is this process's. */
  readonly env?: Environment | undefined;
}

const fromWorkspace = ({ reason, message }: WorkspaceError): EngineError =>
  new EngineError({ reason: reason === "NotFound" ? reason : "Failed", message });

const environmentOf = ({ env = process.env, configHome }: OpenCodeOptions, root: string): Environment => ({
  // Git's variables are the workspace's to set.
  ...Rec.filter(env, (_, name) => !name.startsWith("GIT_")),
  ...(env.OPENCODE_CONFIG && { OPENCODE_CONFIG: resolve(root, env.OPENCODE_CONFIG) }),
  ...(configHome && resolve(configHome) !== defaultConfigHome(env) && { OPENCODE_CONFIG_DIR: resolve(configHome) }),
});

const makeOpenCode = Effect.fnUntraced(function* (
  options: OpenCodeOptions,
): Effect.fn.Return<EngineService, EngineError, Workspace> {
  const workspace = yield* Workspace;
  const env = environmentOf(options, workspace.root);
  const redactOwn = makeRedact(env);
  const redact = (text: string): string => redactOwn(workspace.redact(text));
  const users = yield* usersConfig(env);
  const configPaths = yield* Effect.mapError(projectConfigPaths(workspace), fromWorkspace);
  // Read before the agent can change them, for the review.
  const providers = providersOf(yield* Effect.mapError(folderReader(workspace)(configPaths), fromWorkspace));

  const yolo = options.yolo ?? false;
  const answer = answerCommands(workspace, options.policy, yolo);
  const scratch = Effect.mapError(workspace.scratch, fromWorkspace);

  const start = (
    call: Omit<Invocation, "pluginUrl">,
    cwd: string,
    folder: string,
    prompt: string,
  ): Stream.Stream<ExecEvent, EngineError> =>
    Effect.gen(function* () {
      // Written afresh for each process, so that an earlier turn cannot have changed it.
      const plugin = `${folder}/mouser.js`;
      yield* workspace.writeFile(plugin, PLUGIN_SOURCE);
      yield* undoSchemaLines(workspace, configPaths);
      const invocation = { ...call, pluginUrl: pathToFileURL(plugin).href };
      return workspace.exec([options.bin, ...argumentsOf(invocation)], {
        cwd,
        // OpenCode trusts PWD over its real folder.
        env: { ...variablesOf(invocation), PWD: cwd },
        stdin: prompt,
        secrets: "all",
        background: yield* Effect.scope,
      });
    }).pipe(Stream.unwrap, Stream.mapError(fromWorkspace));

  const open: EngineService["open"] = Effect.fnUntraced(function* ({ mode, task, resume }) {
    const reviewing = mode === "review";
    const cwd = reviewing ? yield* scratch : workspace.root;
    const inherited = reviewing ? mergeConfig(providers, users) : users;
    const conversation = { session: reviewing ? undefined : resume };
    const fixed = { ...options, yolo, env, mode, task, inherited };
    const { idleTimeoutSec } = options.policy.loop;
    return {
      turn: ({ prompt, model }) =>
        Stream.unwrap(
          Effect.map(scratch, (folder) =>
            runTurn({
              start: (session) => start({ ...fixed, model, session }, cwd, folder, prompt),
              answer: (line) => Effect.mapError(answer(folder, line), fromWorkspace),
              conversation,
              idleTimeoutSec,
              redact,
            }),
          ),
        ),
    };
  });

  return { name: "opencode", counts: { steps: true, tokens: true, cost: true }, usesWorkspace: false, open };
});

/** OpenCode as the engine, with one `opencode run` process for each turn. */
export const layerOpenCode = (options: OpenCodeOptions): Layer.Layer<Engine, EngineError, Workspace> =>
  Layer.effect(Engine, makeOpenCode(options));
