import { junitCases, withoutParameters } from "./junitXml.ts";
import { type Runner, suiteResult } from "./runner.ts";

/** Maven's Surefire and Failsafe, and Gradle, leave JUnit XML in the build folder of each module. */
export const jvm: Runner = {
  after: `
for build in pom.xml ./*/pom.xml ./*.gradle* ./*/build.gradle*; do
  [ -f "$build" ] || continue
  # Gradle removes stale reports itself, and keeps those of a task that is up to date. Maven does neither.
  find . \\( -name node_modules -o -name .git \\) -prune -o -name 'TEST-*.xml' \\
    \\( -path '*/test-results/*' -o -path '*-reports/*' -newer "$MOUSER_REPORTS/started" \\) \\
    -exec cat {} + > "$MOUSER_REPORTS/all.junit"
  break
done`,
  report: {
    extension: "junit",
    parse: (text) =>
      junitCases(text).map(({ attributes: { classname = "", name = "" }, status }) => {
        // A class name is no path, and the mark keeps it from being read as one.
        const suite = `class:${classname}`;
        const isWholeClass = name === "" || name === classname || name === "initializationError";
        return isWholeClass
          ? suiteResult(suite, status !== "failed")
          : { suite, name: withoutParameters(name), status };
      }),
  },
};
