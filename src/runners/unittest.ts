import { shellPath } from "../text/paths.ts";
import { DEFAULTS_PYTHONPATH, SITE_HELPERS } from "./pythonSite.ts";
import type { Runner } from "./runner.ts";

const SITE_CUSTOMIZE = String.raw`${SITE_HELPERS}

def _record(reports):
    import json, unittest
    def listen(method, status):
        original = getattr(unittest.TestResult, method)
        def add(self, test, *details):
            name = getattr(test, "_testMethodName", None)
            file = getattr(sys.modules.get(type(test).__module__), "__file__", None) or ""
            result = {"suite": os.path.realpath(file), "name": name, "status": status}
            if name is None or type(test).__module__.startswith("unittest."):
                result = {"suite": "", "name": "", "status": "unloaded" if status == "failed" else "loaded"}
            if method != "addSubTest" or details[-1] is not None:
                os.write(report, (json.dumps([result]) + "\n").encode())
            return original(self, test, *details)
        setattr(unittest.TestResult, method, add)
    report = os.open(os.path.join(reports, "%d.results" % os.getpid()), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    for method in "addFailure addError addSubTest addUnexpectedSuccess".split():
        listen(method, "failed")
    listen("addSuccess", "passed")
    listen("addSkip", "skipped")
    listen("addExpectedFailure", "skipped")

def _runs_unittest():
    if sys.argv[0] == "-m":
        return "unittest" in getattr(sys, "orig_argv", [])[:5]
    return sys.argv[0].endswith(".py") and b"unittest." in open(sys.argv[0], "rb").read()

def _start():
    here = _hand_over()
    if "MOUSER_COPY" in os.environ:
        _redirect(os.environ["MOUSER_ORIGIN"], os.environ["MOUSER_COPY"])
    if os.environ.get("MOUSER_REPORTS") == here and _runs_unittest():
        _record(os.environ.pop("MOUSER_REPORTS"))

try:
    _start()
except OSError:
    pass`;

/**
 * Python loads `sitecustomize` from its path as it starts. This one listens to unittest, points a package that is
 * installed for editing at the scratch copy, and hands over to the project's own. It stays away from a project whose
 * scripts set PYTHONPATH only when it is empty.
 */
export const unittest: Runner = {
  // uv would install the copy into the repository's own environment.
  inCopy: "export UV_NO_SYNC=1",
  before: `
for file in pyproject.toml ./*/pyproject.toml ./*.py ./*/*.py; do
  [ -f "$file" ] || continue
  if ${DEFAULTS_PYTHONPATH}; then break; fi
  printf %s ${shellPath(SITE_CUSTOMIZE)} > "$MOUSER_REPORTS/sitecustomize.py"
  export PYTHONPATH="$MOUSER_REPORTS\${PYTHONPATH:+:$PYTHONPATH}"
  break
done`,
};
