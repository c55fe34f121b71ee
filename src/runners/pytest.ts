import { junitCases, withoutParameters } from "./junitXml.ts";
import { type Runner, suiteResult } from "./runner.ts";

/** The report goes through a named pipe, so that a check which runs pytest twice leaves both. */
export const pytest: Runner = {
  before: `
if mkfifo "$MOUSER_REPORTS/pytest.pipe"; then
  cat "$MOUSER_REPORTS/pytest.pipe" > "$MOUSER_REPORTS/all.pytest" &
  exec 9> "$MOUSER_REPORTS/pytest.pipe"
  export PYTEST_ADDOPTS="$PYTEST_ADDOPTS --continue-on-collection-errors -o junit_family=xunit1 '--junitxml=$MOUSER_REPORTS/pytest.pipe'"
fi`,
  after: "exec 9>&-; wait",
  report: {
    extension: "pytest",
    parse: (text) =>
      junitCases(text).flatMap(({ attributes: { file = "", name }, status, error }) => {
        if (error === "collection failure") return [suiteResult(file, false)];
        return name === undefined ? [] : [{ suite: file, name: withoutParameters(name), status }];
      }),
  },
  noise: /generated xml file: .*pytest\.pipe/,
};
