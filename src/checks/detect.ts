import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Predicate from "effect/Predicate";
import * as Rec from "effect/Record";
import * as Schema from "effect/Schema";
import type { PolicyCheck } from "../../services/Policy.ts";
import type { WorkspaceError, WorkspaceService } from "../../services/Workspace.ts";
import { shellPath, upwards } from "../text/paths.ts";
import { folderReader } from "../workspace/reader.ts";

export type PackageManager = "npm" | "pnpm" | "yarn" | "bun";

/** What the manifests of one folder say. */
export interface Ecosystem {
  readonly packageJson: string | null;
  readonly packageManager: PackageManager;
  readonly python: "uv" | "poetry" | "python3" | null;
  readonly go: boolean;
  readonly cargo: boolean;
  /** The program to run, which is the project's wrapper where it has one. */
  readonly maven: string | null;
  readonly gradle: string | null;
  readonly makeTest: boolean;
}

const LOCKFILES: Readonly<Record<string, PackageManager>> = {
  "pnpm-lock.yaml": "pnpm",
  "yarn.lock": "yarn",
  "bun.lock": "bun",
  "bun.lockb": "bun",
  "package-lock.json": "npm",
};
const PYTHON = ["pyproject.toml", "pytest.ini", ".pytest.ini", "pytest.toml", "tox.ini"];
const GRADLE = ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
export const MAKEFILES: ReadonlyArray<string> = ["GNUmakefile", "makefile", "Makefile"];

/** The names that detection looks at. */
export const ECOSYSTEM_FILES: ReadonlyArray<string> = [
  ...["package.json", ...Object.keys(LOCKFILES), ...PYTHON, "setup.cfg", "uv.lock", "poetry.lock", "go.mod"],
  ...["Cargo.toml", "pom.xml", "mvnw", ...GRADLE, "gradlew", ...MAKEFILES, "test/", "tests/"],
];

const PackageJson = Schema.fromJsonString(
  Schema.Struct({
    scripts: Schema.optionalKey(Schema.NullOr(Schema.Record(Schema.String, Schema.Unknown))),
    packageManager: Schema.optionalKey(Schema.Unknown),
  }),
);
const decodePackageJson = (text: string): typeof PackageJson.Type | undefined =>
  Option.getOrUndefined(Schema.decodeUnknownOption(PackageJson)(text.trim()));

/** The scripts of a package.json, or `undefined` if it cannot be read. */
export const packageScripts = (text: string): Readonly<Record<string, string>> | undefined => {
  const manifest = decodePackageJson(text);
  return manifest && Rec.filter(manifest.scripts ?? {}, Predicate.isString);
};

/** `files` holds the texts of `ECOSYSTEM_FILES`. Lockfiles are also looked for above `folder`, as in a monorepo. */
export const ecosystemFrom = (files: ReadonlyMap<string, string>, folder: string): Ecosystem => {
  const text = (name: string, at = folder): string | undefined => files.get(at === "" ? name : `${at}/${name}`);
  const has = (...names: ReadonlyArray<string>): boolean => names.some((name) => text(name) !== undefined);
  const hasAbove = (name: string): boolean => upwards(folder).some((at) => text(name, at) !== undefined);
  const managerAt = (at: string): PackageManager | undefined => {
    const declared = String(decodePackageJson(text("package.json", at) ?? "")?.packageManager);
    return (
      Object.values(LOCKFILES).find((manager) => declared.startsWith(`${manager}@`)) ??
      Object.entries(LOCKFILES).find(([name]) => text(name, at) !== undefined)?.[1]
    );
  };
  const pythonRunner = hasAbove("uv.lock") ? "uv" : has("poetry.lock") ? "poetry" : "python3";
  const makefile = MAKEFILES.map((name) => text(name)).find(Predicate.isString) ?? "";
  return {
    packageJson: text("package.json") ?? null,
    packageManager: upwards(folder).map(managerAt).find(Predicate.isString) ?? "npm",
    python: has(...PYTHON) || (has("setup.cfg") && has("test/", "tests/")) ? pythonRunner : null,
    go: has("go.mod"),
    cargo: has("Cargo.toml"),
    maven: has("pom.xml") ? (has("mvnw") ? "sh ./mvnw" : "mvn") : null,
    gradle: has(...GRADLE) ? (has("gradlew") ? "bash ./gradlew" : "gradle") : null,
    makeTest: /^(?:[^\s:=#]+ +)*test(?: +[^\s:=]+)* *::?(?![:=])/m.test(makefile),
  };
};

export const checksFromPackageJson = (text: string, manager: PackageManager = "npm"): ReadonlyArray<PolicyCheck> => {
  // A manifest that cannot be read may hide checks. Its package manager will say what is wrong with it.
  const scripts = packageScripts(text) ?? { test: "unreadable" };
  return ["build", "typecheck", "test", "lint"]
    .filter(
      (name) =>
        scripts[name]?.trim() && !/^\s*echo\b[^&|;]*no test specified[^&|;]*(&& *exit 1)?\s*$/i.test(scripts[name]),
    )
    .map((name) => ({ name, command: `${manager} run ${name}${manager === "npm" ? " --if-present" : ""}` }));
};

export const pytestCommand = ({ python }: Pick<Ecosystem, "python">): string => {
  const runner = { uv: "uv run --frozen", poetry: "poetry run", python3: "python3 -m" }[python ?? "python3"];
  return `${runner} pytest -q -p no:cacheprovider`;
};

/** Each command runs every test, and does not stop at the first that fails. */
export const checksFromEcosystem = (ecosystem: Ecosystem): ReadonlyArray<PolicyCheck> => {
  const { packageJson, packageManager, python, go, cargo, maven, gradle, makeTest } = ecosystem;
  const checks = [
    ...(packageJson === null ? [] : checksFromPackageJson(packageJson, packageManager)),
    ...(python ? [{ name: "pytest", command: pytestCommand(ecosystem) }] : []),
    ...(go ? [{ name: "go-test", command: "go test ./..." }] : []),
    ...(cargo ? [{ name: "cargo-test", command: "cargo test --no-fail-fast" }] : []),
    ...(maven ? [{ name: "maven-test", command: `${maven} -B --fail-at-end test` }] : []),
    ...(gradle ? [{ name: "gradle-test", command: `${gradle} --continue cleanTest test` }] : []),
  ];
  const hasTests = checks.some(({ name }) => name.endsWith("test"));
  return makeTest && !hasTests ? [...checks, { name: "make-test", command: "make test" }] : checks;
};

export const detectEcosystem = (workspace: WorkspaceService): Effect.Effect<Ecosystem, WorkspaceError> =>
  Effect.map(folderReader(workspace)(ECOSYSTEM_FILES), (files) => ecosystemFrom(files, ""));

/** A shell command that prints, a line each, the names under `root` that detection looks at. */
export const detectEcosystemCommand = (root: string): string =>
  `cd ${shellPath(root)} && for name in ${ECOSYSTEM_FILES.join(" ")}; do if [ -e "$name" ]; then echo "$name"; fi; done`;
