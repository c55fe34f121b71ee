import { junitCases, withoutParameters } from "./junitXml.ts";
import { type Runner, suiteResult } from "./runner.ts";

const SETTINGS = "pytest.ini .pytest.ini pytest.toml pyproject.toml setup.cfg tox.ini";

/**
 * The report goes through a named pipe, so that a check which runs pytest twice leaves both.
 * pytest writes one report only: where the project asks for its own, or for none, that is left as it is, and read.
 */
export const pytest: Runner = {
  before: `
settings=
for file in ${SETTINGS} ./*/pytest.ini ./*/pyproject.toml Makefile; do [ ! -f "$file" ] || settings="$settings $file"; done
case "$check $PYTEST_ADDOPTS \${settings:+$(grep -hs junit $settings)}" in
  *junitxml* | *junit-xml*) own_report=1 ;;
  *) own_report=
     if mkfifo "$MOUSER_REPORTS/pytest.pipe"; then
       cat "$MOUSER_REPORTS/pytest.pipe" > "$MOUSER_REPORTS/all.pytest" &
       exec 9> "$MOUSER_REPORTS/pytest.pipe"
       export PYTEST_ADDOPTS="$PYTEST_ADDOPTS --continue-on-collection-errors -o junit_family=xunit1 '--junitxml=$MOUSER_REPORTS/pytest.pipe'"
     fi ;;
esac`,
  after: `
exec 9>&-; wait
[ -z "$own_report" ] || find . -maxdepth 4 -name node_modules -prune -o -name '*.xml' -newer "$MOUSER_REPORTS/started" \\
  -exec grep -q '<testsuite name="pytest"' {} \\; -exec cat {} + > "$MOUSER_REPORTS/own.pytest"`,
  report: {
    extension: "pytest",
    parse: (text) =>
      junitCases(text).flatMap(({ attributes: { file, classname = "", name }, status, error }) => {
        // pytest's default format names no file.
        const suite = file ?? `module:${classname || name}`;
        if (error === "collection failure") return [suiteResult(file ?? "", false)];
        return name === undefined ? [] : [{ suite, name: withoutParameters(name), status }];
      }),
  },
  noise: /generated xml file: .*pytest\.pipe/,
};
