import * as Effect from "effect/Effect";
import type { WorkspaceError } from "../../services/Workspace.ts";
import { DEFAULTS_PYTHONPATH, SITE_HELPERS } from "../../src/runners/pythonSite.ts";
import { toText } from "../../src/text/bytes.ts";
import { relocate } from "../../src/text/relocate.ts";
import { script } from "../../src/workspace/commands.ts";
import type { Store } from "../probe/git/store.ts";

const SURVEY = `
printf '%s\\0' "$PYTHONPATH"
${DEFAULTS_PYTHONPATH} || find "$1" -name node_modules -prune -o -name '*.py' -print | head -n 1`;

/** The variables that have Python import a copy's code in place of the original's. `site` is a folder for its hook. */
export const pythonVariables = Effect.fnUntraced(function* (
  { workspace, repository }: Store,
  top: string,
  site: string,
): Effect.fn.Return<Readonly<Record<string, string>>, WorkspaceError> {
  const [inherited = "", isPython] = toText(yield* script(workspace, SURVEY, [top])).split("\0");
  const paths = inherited
    .split(":")
    .filter(Boolean)
    .map((path) => relocate(path, repository.top, top));
  if (!isPython) return inherited === "" ? {} : { PYTHONPATH: paths.join(":") };
  // A JSON string is a Python string too.
  const folders = [repository.top, top].map((folder) => JSON.stringify(folder)).join(", ");
  yield* workspace.writeFile(`${site}/sitecustomize.py`, `${SITE_HELPERS}\n_hand_over()\n_redirect(${folders})\n`);
  return { PYTHONPATH: [site, ...paths].join(":") };
});
