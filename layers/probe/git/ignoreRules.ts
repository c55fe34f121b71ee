import { ECOSYSTEM_FILES } from "../../../src/checks/detect.ts";
import { AGENTS_PATHS } from "../../../src/checks/discover.ts";
import { MERIS } from "../../../src/meris.ts";
import { POLICY_PATHS } from "../../../src/policy/load.ts";
import { splitLines } from "../../../src/text/bytes.ts";
import { folderOf } from "../../../src/text/paths.ts";
import { RUNNER_SETTINGS } from "../../../src/verdict/paths.ts";

// Nobody's work lies in these, and a project that is only being started may not ignore them yet.
const ALWAYS_IGNORED = [
  ...["node_modules/", ".venv/", "__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".tox/"],
  ...[".gradle/", "**/target/debug/", "**/target/.rustc_info.json", ".DS_Store"],
];

// An ignore rule must not be able to hide what steers a check.
const NEVER_IGNORED = [
  ...[".gitignore", ".mouse/", `${MERIS.folder}/`, ...POLICY_PATHS.map((path) => `**/${path}`)],
  ...[...AGENTS_PATHS, ...ECOSYSTEM_FILES.filter((name) => !/\/$|akefile$/.test(name)), ...RUNNER_SETTINGS],
];

const literal = (path: string): string => path.replace(/[\\*?[\]!# ]/g, "\\$&").replace(/\n/g, "?");

/** Git arguments that outrank every ignore file. `own` are Mouser's own files in the repository. */
export const overridingRules = (own: ReadonlyArray<string>): ReadonlyArray<string> =>
  [...NEVER_IGNORED.map((rule) => `!${rule}`), ...ALWAYS_IGNORED, ...own.map((path) => `/${literal(path)}`)].map(
    (rule) => `--exclude=${rule}`,
  );

const fromTop = (folder: string, line: string): string => {
  const negation = line.startsWith("!") ? "!" : "";
  const pattern = line.slice(negation.length);
  const anchored = pattern.trimEnd().slice(0, -1).includes("/");
  return `${negation}/${literal(folder)}/${anchored ? pattern.replace(/^\//, "") : `**/${pattern}`}`;
};

/** Many `.gitignore` files as one list, in which the deeper ones come later and so win, as they do in git. */
export const flattenIgnoreFiles = (files: ReadonlyMap<string, string>): string =>
  [...files]
    .sort(([a], [b]) => a.length - b.length)
    .flatMap(([path, text]) => {
      const folder = folderOf(path);
      const lines = splitLines(text).filter((line) => /\S/.test(line) && !line.startsWith("#"));
      return folder === "" ? lines : lines.map((line) => fromTop(folder, line));
    })
    .map((line) => `${line}\n`)
    .join("");
