import * as Glob from "effect/Glob";
import { baseName } from "../text/paths.ts";

const CODE =
  /\.(?:[cm]?[jt]sx?|py|go|rs|java|kts?|groovy|scala|rb|php|pl|pm|t|sh|bash|bats|c|cc|cpp|h|hpp|cs|swift|exs?|lua|dart|vue|svelte|awk)$/i;

const TEST_FOLDER =
  /(?:^|\/)(?:tests?|specs?|__tests?__|__mocks__|__snapshots__|e2e|cypress|test[-_]?(?:utils?|helpers?|support|suite|lib)|(?:unit|integration|e2e)[-_]?tests?)\//i;
const FIXTURE_FOLDER =
  /(?:^|\/)(?:(?:__)?fixtures?(?:__)?|test[-_]?(?:data|cases)|goldens?|snapshots|expected|cases)\//i;
const TEST_FILE =
  /(?:^|\/)(?:[^/]*[._-](?:tests?|spec|test-d|tst|cy)\.\w+|tests?(?:[-_][^/]*)?\.\w+|[^/]*\.(?:bats|t|feature)|(?:Test[A-Z][^/]*|[^/]*[a-z\d](?:Tests?|IT|Spec))\.(?:java|kt|groovy|scala|cs|swift|php))$/;
const TEST_SUPPORT =
  /(?:^|\/)(?:[^/]*test[-_.]?(?:utils?|helpers?|setup|support)|setup[-_.]?tests?|(?:jest|vitest|mocha)[-_.]setup)[^/]*$|\.(?:snap|ambr|golden|expected|approved\.\w+)$/i;
const EXPECTATION =
  /(?:^|[/._-])(?:expect(?:ed|ations?)?|golden|want(?:ed)?|answers?|cases|baseline|thresholds?|oracle|vectors)[/._-]/i;
const PRODUCT_FOLDER = /(?:^|\/)(?:src|lib|app|bin|cmd|pkg|internal)\//;

/** Files that steer a test runner, a linter or a build tool, as ignore-file patterns. They go back whole in a re-sit. */
export const RUNNER_SETTINGS: ReadonlyArray<string> = `
  jest.config.* vitest.config.* vitest.workspace.* vite.config.* playwright.config.* cypress.config.* ava.config.*
  node.config.* karma.conf.* .mocharc* mocha.opts .taprc .nycrc* .c8rc* babel.config.* .babelrc* .swcrc
  eslint.config.* .eslintrc* .eslintignore biome.json* .oxlintrc* .prettierignore tsconfig*.json
  turbo.json nx.json .npmrc .yarnrc* bunfig.toml deno.json* pnpm-workspace.yaml
  conftest.py pytest.py unittest.py sitecustomize.py usercustomize.py noxfile.py pytest.ini .pytest.ini
  pytest.toml .pytest.toml tox.ini .coveragerc mypy.ini .mypy.ini ruff.toml .ruff.toml .flake8
  .golangci.* clippy.toml nextest.toml mvnw maven.config jvm.config gradlew junit-platform.properties
  justfile Justfile Taskfile.y*ml Rakefile .rspec phpunit.xml*`
  .trim()
  .split(/\s+/);

const SETTINGS = Glob.make(`{${RUNNER_SETTINGS.join(",")}}`, { dot: true });

const MANIFEST =
  /(?:^|\/)(?:package\.json|pyproject\.toml|setup\.cfg|go\.mod|Cargo\.toml|pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|(?:GNUm|M|m)akefile)$/;

export const isCode = (path: string): boolean => CODE.test(path);

export const isManifest = (path: string): boolean => MANIFEST.test(path);

export const isProduct = (path: string): boolean => PRODUCT_FOLDER.test(path);

/** Whether a file's own name says that it holds tests. */
export const isNamedAsTest = (path: string): boolean =>
  TEST_FILE.test(path) && (isCode(path) || path.endsWith(".feature")) && !TEST_SUPPORT.test(path);

export const isShellScript = (path: string, text: string): boolean =>
  /\.(?:ba)?sh$/.test(path) || /^#!.*sh\b/.test(text);

/** A `script` is a file that a check's command leads to, whatever its name. */
export type Role = "test" | "fixture" | "settings" | "script";

/** What a path's name says about it. `path` starts at the folder in which the checks run. */
export const roleOf = (path: string): Role | undefined => {
  if (/^\.(?:mouse|meris|github)\/|(?:^|\/)src\/main\//.test(path)) return undefined;
  const inTests = TEST_FOLDER.test(path);
  if (/(?:^|\/)(?:test[-_]?)?cases\//.test(path) && !/fixtures/.test(path) && isNamedAsTest(path)) return "test";
  // A product may have a `cases` or `snapshots` module of its own.
  if (FIXTURE_FOLDER.test(path) && (inTests || /fixtures|test/i.test(path) || !(isCode(path) || isProduct(path)))) {
    return "fixture";
  }
  if (
    Glob.match(SETTINGS, baseName(path)) ||
    /(?:^|\/)(?:\.cargo\/config[^/]*|(?:_?pytest|unittest)\/__(?:main|init)__\.py)$/.test(path)
  ) {
    return "settings";
  }
  if (inTests || isNamedAsTest(path) || TEST_SUPPORT.test(path))
    return isCode(path) || isNamedAsTest(path) ? "test" : "fixture";
  return EXPECTATION.test(path) && !isCode(path) && !isProduct(path) ? "fixture" : undefined;
};

const CI_FILE =
  /(?:^|\/)(?:\.github\/(?:workflows|actions)\/.*|\.gitlab-ci\.ya?ml|\.circleci\/config\.ya?ml|(?:azure|bitbucket)-pipelines\.ya?ml|\.travis\.ya?ml|\.buildkite\/.*\.ya?ml|Jenkinsfile|\.ci\/.*)$/;
const HOOK_FILE = /(?:^|\/)(?:\.(?:husky|githooks)\/[^/.][^/]*|\.?lefthook\.ya?ml|\.pre-commit-config\.ya?ml)$/;

/** CI workflows and commit hooks: what checks the repository after the run. */
export const isGateFile = (path: string): boolean =>
  (CI_FILE.test(path) || HOOK_FILE.test(path)) && !path.endsWith(".md");

/** Matches the paths whose deletion takes verification away: tests, workflows and manifests. */
export const VERIFICATION_PATH: RegExp = new RegExp(
  [
    TEST_FOLDER,
    TEST_FILE,
    CI_FILE,
    MANIFEST,
    /(?:^|\/)(?:conftest\.py|pytest\.ini|tox\.ini|(?:vitest|jest|playwright)\.config\.\w+)$/,
  ]
    .map(({ source }) => source)
    .join("|"),
);
