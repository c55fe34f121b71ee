import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Rec from "effect/Record";
import type * as Scope from "effect/Scope";
import { type Exec, Workspace, WorkspaceError, type WorkspaceService } from "../../../services/Workspace.ts";
import { makeRedact } from "../../../src/secrets.ts";
import { splitNul, toText } from "../../../src/text/bytes.ts";
import { script } from "../../../src/workspace/commands.ts";
import { workspaceFromExec } from "../fromExec.ts";
import { GIT_LOCATION } from "../local.ts";
import { type Environment, parseVariables, withoutSecrets } from "../variables.ts";
import { makePrefixExec } from "./exec.ts";

export interface PrefixWorkspaceOptions {
  /** What runs a command on the far side, as words or as a line for `sh`: `docker exec -i box`, `ssh host`. */
  readonly prefix: string | ReadonlyArray<string>;
  /** The folder on that side. By default it is the one in which commands start, unless that is a home or `/`. */
  readonly root?: string | undefined;
  /** Laid over this process's environment, for the prefix itself. */
  readonly env?: Environment | undefined;
  /** Variables whose keys are masked too. */
  readonly mask?: Environment | undefined;
}

const SURVEY = String.raw`printf '%s\0' "$PWD" "$(env)"`;

/** A folder behind a command prefix. No key of this side goes there. Closing the scope stops what was left running. */
export const prefixWorkspace = Effect.fnUntraced(function* ({
  prefix,
  root,
  env,
  mask = {},
}: PrefixWorkspaceOptions): Effect.fn.Return<WorkspaceService, WorkspaceError, Scope.Scope> {
  const here = { ...process.env, ...GIT_LOCATION, ...env };
  const label = typeof prefix === "string" ? prefix.trim() : prefix.join(" ");
  const argv = typeof prefix === "string" ? ["/bin/sh", "-c", `exec ${label} "$@"`, "sh"] : prefix;
  const bare = yield* makePrefixExec({ argv, label, environment: withoutSecrets(here) });

  const [start = "", listing = ""] = splitNul(toText(yield* script({ exec: bare }, SURVEY)));
  const there = parseVariables(listing);
  if (root === undefined && (start === "/" || start === there.HOME)) {
    const message = `\`${label}\` starts in ${start}. Name the folder on that side with --workspace.`;
    return yield* new WorkspaceError({ reason: "NotFound", message });
  }
  // The far side may have keys of its own, and they are withheld like those of a local workspace.
  const exec: Exec = (words, options = {}) => {
    const passed = withoutSecrets(there, options.secrets);
    const withheld = Rec.map(
      Rec.filter(there, (_, name) => !(name in passed)),
      () => undefined,
    );
    return bare(words, { ...options, env: { ...withheld, ...options.env } });
  };
  const workspace = yield* workspaceFromExec({
    root: root?.replace(/^~(?=\/|$)/, () => there.HOME ?? "~") ?? ".",
    exec,
  });
  return { ...workspace, redact: makeRedact(here, there, mask) };
});

export const layerPrefixWorkspace = (options: PrefixWorkspaceOptions): Layer.Layer<Workspace, WorkspaceError> =>
  Layer.effect(Workspace, prefixWorkspace(options));
