import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import type { Policy } from "../../../services/Policy.ts";
import { WorkspaceError, type WorkspaceService } from "../../../services/Workspace.ts";
import { MERIS } from "../../../src/meris.ts";
import { joinNul, splitNul, toText } from "../../../src/text/bytes.ts";
import { joinPath, within } from "../../../src/text/paths.ts";
import { script } from "../../../src/workspace/commands.ts";
import { locateRepository } from "../../../src/workspace/repository.ts";
import { type Environment, parseVariables } from "../variables.ts";
import { CREDENTIALS, PRIVATE_FOLDERS, type Rule, toolFolders } from "./plan.ts";

export type SandboxSettings = Partial<Policy["sandbox"]>;

export interface Survey {
  readonly system: string;
  readonly home: string;
  readonly top: string;
  readonly environment: Environment;
  /** The user's name for commits, as the file that holds it is hidden. */
  readonly identity: Environment;
  readonly rules: ReadonlyArray<Rule>;
}

// MOUSE_HOME and the hooks have to exist, or there would be nothing to put a rule on.
const FACTS = `
(umask 077; mkdir -p "\${MOUSE_HOME:-$HOME/.mouse}")
[ ! -d .git ] || mkdir -p .git/hooks
printf '%s\\0' "$(uname -s)" "$(cd -P "$HOME" && pwd)" "$(git rev-parse --git-common-dir)" \\
  "$(git config user.name)" "$(git config user.email)" "$(readlink -f /etc/resolv.conf)" "$(env)"`;

const REAL_PATHS = `xargs -0 sh -c '
for path; do
  if [ -d "$path" ] && cd -P "$path" 2> /dev/null; then printf "folder\\0%s\\0" "$PWD"
  elif [ -e "$path" ]; then printf "file\\0%s\\0" "$(readlink -f "$path")"
  else printf "\\0\\0"; fi
done' mouser`;

/** Looks at the machine that the workspace is on, and decides what commands may see there. */
export const survey = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  { readable = [], writable = [], network }: SandboxSettings,
): Effect.fn.Return<Survey, WorkspaceError> {
  const { root } = workspace;
  const [facts, { top }] = yield* Effect.all([script(workspace, FACTS), locateRepository(workspace)], {
    concurrency: 2,
  });
  const [system = "", found, gitFolder, name, email, resolver = "", listing = ""] = splitNul(toText(facts));
  const environment = parseVariables(listing);
  const home = found && found !== "/" ? found : "/root";
  if (within(root, home) !== undefined) {
    const message = `the sandbox cannot hide your home, as the workspace ${root} holds it. Work in a folder of its own.`;
    return yield* new WorkspaceError({ reason: "Spawn", message });
  }

  const all = (access: Rule["access"], paths: ReadonlyArray<string | undefined>): Array<Omit<Rule, "isFolder">> =>
    paths.flatMap((path) =>
      path
        ? [
            {
              access,
              path: joinPath(
                root,
                path.replace(/^~(?=\/|$)/, () => home),
              ),
            },
          ]
        : [],
    );
  const { MOUSE_HOME, XDG_CONFIG_HOME, XDG_DATA_HOME, XDG_RUNTIME_DIR, TMPDIR } = environment;
  const mouseHome = MOUSE_HOME?.trim() || "~/.mouse";
  const wanted = [
    ...all("read", [...toolFolders(home, environment), network ? resolver : undefined]),
    ...all("read", [within(top, home) === undefined ? top : undefined, gitFolder]),
    ...all("hidden", [...PRIVATE_FOLDERS, home, XDG_CONFIG_HOME, XDG_DATA_HOME, XDG_RUNTIME_DIR, TMPDIR]),
    ...all(
      "hidden",
      CREDENTIALS.map((path) => `~/${path}`),
    ),
    // A folder with a rule of its own cannot be renamed, which would take it from under the rules within it.
    ...all("write", [root, gitFolder === ".git" ? gitFolder : undefined]),
    // These name programs that would later run outside the sandbox, or set its own limits.
    ...all("read", [gitFolder === ".git" ? undefined : ".git", ".git/config", ".git/config.worktree", ".git/hooks"]),
    ...all("read", [".git/modules", ".git/worktrees", ".mouse", MERIS.folder]),
  ].map((rule) => ({ ...rule, granted: false }));
  const granted = [...all("read", readable), ...all("write", writable), ...all("hidden", [mouseHome])];
  const candidates = [...wanted, ...granted.map((rule) => ({ ...rule, granted: true }))];

  const real = yield* script(workspace, REAL_PATHS, [], { stdin: joinNul(candidates.map(({ path }) => path)) });
  const rules = Arr.zip(candidates, Arr.chunksOf(splitNul(toText(real)), 2)).flatMap(
    ([{ access, granted, path: given }, [kind, path]]): Array<Rule> => {
      // A link in the repository, as in `node_modules/.bin` on the path, must not open what it points to.
      const escapes = within(top, given) !== undefined && within(top, path ?? "") === undefined;
      if (!path || path === "/" || path === "/tmp" || (escapes && !granted && access !== "hidden")) return [];
      return [{ path, access, isFolder: kind === "folder" }];
    },
  );
  // Programs that lie in the workspace are the agent's to change.
  const tools = new Set(toolFolders(home, environment).filter((path) => within(root, path) !== undefined));
  const identity = {
    GIT_AUTHOR_NAME: name,
    GIT_COMMITTER_NAME: name,
    GIT_AUTHOR_EMAIL: email,
    GIT_COMMITTER_EMAIL: email,
  };
  return {
    system,
    home,
    top,
    environment,
    identity: Object.fromEntries(Object.entries(identity).filter(([key, value]) => value && !environment[key])),
    rules: rules.filter(({ path, access }) => access !== "read" || !tools.has(path)),
  };
});
