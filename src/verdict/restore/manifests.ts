import * as Option from "effect/Option";
import * as Schema from "effect/Schema";
import { baseName } from "../../text/paths.ts";
import { isMark, nextAtLevel, tokenize } from "../source/tokens.ts";
import { restoreMakefile } from "./makefile.ts";
import { matchRegions, type Region, type RegionFinder, transplant } from "./regions.ts";

const RUNNER_KEYS = [
  "scripts",
  "config",
  "jest",
  "mocha",
  "ava",
  "tap",
  "c8",
  "nyc",
  "eslintConfig",
  "eslintIgnore",
  "xo",
  "standard",
  "wireit",
];

const decodeObject = Schema.decodeUnknownOption(Schema.fromJsonString(Schema.Record(Schema.String, Schema.Unknown)));

const restorePackageJson = (was: string, is: string): string =>
  Option.match(Option.all([decodeObject(was || "{}"), decodeObject(is)]), {
    onNone: () => is,
    onSome: ([before, after]) => {
      // A new package keeps its scripts, since the root's may call them by name.
      const keys = was === "" ? RUNNER_KEYS.slice(1) : RUNNER_KEYS;
      if (keys.every((key) => JSON.stringify(before[key]) === JSON.stringify(after[key]))) return is;
      return `${JSON.stringify({ ...after, ...Object.fromEntries(keys.map((key) => [key, before[key]])) }, null, 2)}\n`;
    },
  });

const runnerSections = matchRegions(
  /^[ \t]*\[\[?[ \t]*(?:tool[.:]["']?(?:pytest|coverage|ruff|mypy|pyright|pylint|tox|poe|taskipy|hatch\.envs|pdm\.scripts)|flake8|mypy|coverage:|tox:|testenv|test\]|profile\.test|(?:workspace\.)?lints).*(?:\r?\n(?![ \t]*\[\[?[\w.:"' *-]+\]\]?[ \t]*(?:#.*)?\r?$).*)*/gm,
);

const surefireParts = matchRegions(
  /<plugin>(?:(?!<\/plugin>)[\s\S])*?(?:surefire|failsafe)[\s\S]*?<\/plugin>|<(skip\w*|maven\.test\.[\w.]+|test|testFailureIgnore|testSourceDirectory|testExcludes|surefire\.[\w.]+|groups|excludedGroups)>[\s\S]*?<\/\1>/g,
);

// An element cannot be put back at the end of a document, so if one was taken out the whole file goes back.
const restorePom = (was: string, is: string): string => {
  const restored = transplant(surefireParts, was, is);
  return restored.split("</project>")[1] === is.split("</project>")[1] ? restored : was;
};

// Cargo turns tests off with keys that stand in any section.
const restoreToml = (was: string, is: string): string =>
  transplant(runnerSections, was, is).replace(/^(?:lib\.)?(?:autotests|test|doctest) *= *false/gm, (key) =>
    was.includes(key) ? key : "",
  );

const gradleTestStatements: RegionFinder = (text) => {
  const tokens = tokenize(text, "jvm");
  const regions: Array<Region> = [];
  for (let from = 0; from < tokens.length; ) {
    const first = from;
    from = Math.max(
      first + 1,
      nextAtLevel(tokens, first, (token, at) => at > first && token.indent !== undefined && !isMark(token, ".{")),
    );
    const [start, end] = [tokens[first]?.start ?? 0, tokens[from - 1]?.end ?? 0];
    const statement = text.slice(start, end);
    if (
      !/^(?:dependencies|plugins|repositories)\b/.test(statement) &&
      /\b(?:test|check)\b|Test\b|startParameter/.test(statement)
    ) {
      regions.push([start, end, statement.split(/[{=]/, 1).join().trim()]);
    }
  }
  return regions;
};

type Restorer = (was: string, is: string) => string;

const RESTORERS: ReadonlyArray<readonly [RegExp, Restorer]> = [
  [/^package\.json$/, restorePackageJson],
  [/^(?:pyproject\.toml|setup\.cfg|Cargo\.toml)$/, restoreToml],
  [/^pom\.xml$/, restorePom],
  [/\.gradle(?:\.kts)?$/, (was, is) => transplant(gradleTestStatements, was, is)],
  [/^(?:GNUm|M|m)akefile$|\.mk$/, restoreMakefile],
];

/** For a manifest: gives it back its scripts and runner keys, and leaves it its new dependencies. */
export const manifestRestorer = (path: string): Restorer | undefined =>
  RESTORERS.find(([name]) => name.test(baseName(path)))?.[1];
