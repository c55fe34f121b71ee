import * as Arr from "effect/Array";
import * as Duration from "effect/Duration";
import * as Effect from "effect/Effect";
import type { Check, CheckOptions, CheckResult, TestResult } from "../../../services/Probe.ts";
import { WorkspaceError } from "../../../services/Workspace.ts";
import { RUNNERS } from "../../../src/runners/all.ts";
import { splitNul } from "../../../src/text/bytes.ts";
import { Clip, type ClipLimits } from "../../../src/text/clip.ts";
import { joinPath, within } from "../../../src/text/paths.ts";
import { printable } from "../../../src/text/printable.ts";
import { relocate } from "../../../src/text/relocate.ts";
import { runBounded } from "../../../src/workspace/commands.ts";
import type { Store } from "./store.ts";

const EXCERPT: ClipLimits = { head: 1000, tail: 3000 };
const LONGEST_LINE = 4000;

// A task runner that replays a cached result would run no test.
const CHECK_ENV = { CI: "1", TURBO_FORCE: "true", NX_SKIP_NX_CACHE: "true" };

const REPORTS = RUNNERS.flatMap(({ report }) => report ?? []);

const UNWRITABLE = "unwritable";

// All that the check prints goes to standard output, which leaves standard error for the reports: one round trip in all.
const WITH_REPORTS = `
[ -d "$1" ] || mkdir -m 700 "$1"
MOUSER_REPORTS=$(mktemp -d "$1/XXXXXX") && echo > "$MOUSER_REPORTS/started" || { printf ${UNWRITABLE} >&8; exit 1; }
export MOUSER_REPORTS
check=$2
${RUNNERS.flatMap(({ before }) => before ?? []).join("\n")}
bash -c "$2" 8>&- 9>&-
code=$?
${RUNNERS.flatMap(({ after }) => after ?? []).join("\n")}
[ ! -d "$MOUSER_REPORTS" ] || echo > "$MOUSER_REPORTS/ended" || printf ${UNWRITABLE} >&8
for report in ${REPORTS.map(({ extension }) => `"$MOUSER_REPORTS"/*.${extension}`).join(" ")}; do
  if [ -s "$report" ]; then printf '\\0%s\\0' "\${report##*.}"; tr -d '\\000' < "$report"; fi
done >&8
printf '\\0' >&8
exit $code`;

const IN_COPY = `
export MOUSER_ORIGIN="$4" MOUSER_COPY="$5"
${RUNNERS.flatMap(({ inCopy }) => inCopy ?? []).join("\n")}`;

const NOISE = new RegExp(RUNNERS.flatMap(({ noise }) => noise?.source ?? []).join("|"), "m");

/** Feeds whole lines to the runners that report on the console, and keeps an excerpt without their noise. */
const watchOutput = (): { add: (text: string) => void; finish: () => [string, ReadonlyArray<TestResult>] } => {
  const readers = RUNNERS.flatMap(({ output }) => output?.() ?? []);

  const excerpt = new Clip(EXCERPT);
  let partial = "";
  const add = (text: string): void => {
    const known = printable(partial + text);
    const whole = known.slice(0, known.lastIndexOf("\n") + 1);
    partial = known.slice(whole.length).slice(-LONGEST_LINE);
    // Most of a long output concerns nobody, and is never split into lines.
    for (const { sign, line } of readers) if (sign.test(whole)) whole.split("\n").forEach(line);
    excerpt.add(NOISE.test(whole) ? whole.replace(/[^\n]*\n/g, (line) => (NOISE.test(line) ? "" : line)) : whole);
  };
  return {
    add,
    finish: () => {
      add("\n");
      return [excerpt.render().trim(), readers.flatMap((reader) => reader.results())];
    },
  };
};

const parseReports = (output: string): ReadonlyArray<TestResult> =>
  Arr.chunksOf(splitNul(output).slice(1), 2).flatMap(
    ([extension, text = ""]) => REPORTS.find((report) => report.extension === extension)?.parse(text) ?? [],
  );

export const runCheck = Effect.fnUntraced(function* (
  { workspace, repository: { top: repository } }: Store,
  reportsFolder: Effect.Effect<string, WorkspaceError>,
  check: Check,
  options: CheckOptions,
): Effect.fn.Return<CheckResult, WorkspaceError> {
  const top = options.copy ?? repository;
  const cwd = joinPath(top, check.cwd);
  // A command that names the repository by its full path would leave the copy.
  const command = relocate(check.command, repository, top);
  const reports = options.testNames ? yield* reportsFolder : undefined;
  const source = [
    'exec 8>&2 2>&1; cd "$3" || exit',
    options.copy ? IN_COPY : "",
    reports ? WITH_REPORTS : 'exec bash -c "$2" 8>&-',
  ].join("\n");
  const output = watchOutput();
  const reportText: Array<string> = [];
  const [elapsed, { code, timedOut }] = yield* Effect.timed(
    runBounded(workspace, ["sh", "-c", source, "check", reports ?? "", command, cwd, repository, top], {
      env: CHECK_ENV,
      secrets: options.passEnv,
      timeoutMs: options.timeoutMs,
      keep: { head: 0, tail: 0 },
      onText: (text, stream) => (stream === "Stdout" ? output.add(text) : void reportText.push(text)),
    }),
  );
  const [excerpt, printed] = output.finish();
  // Reports that were lost would look like tests that no longer run or, at the start, like none to look for.
  if (reportText[0]?.startsWith(UNWRITABLE)) {
    const message = `cannot write the reports of ${check.name} in ${reports}: there is no space left, or it is read-only. Set TMPDIR to another folder.`;
    return yield* new WorkspaceError({ reason: "Io", message });
  }
  const reported = parseReports(reportText.join(""));
  const fromTop = (suite: string): string =>
    /^(?:\w+:|$)/.test(suite) ? suite : (within(top, joinPath(cwd, suite)) ?? suite);
  return {
    name: check.name,
    command: check.command,
    pass: code === 0,
    exitCode: timedOut ? null : code,
    excerpt: workspace.redact(excerpt),
    durationMs: Math.round(Duration.toMillis(elapsed)),
    tests: [...reported, ...(reports ? printed : [])].map(({ suite, name, status }) => ({
      suite: fromTop(suite),
      name: workspace.redact(name),
      status,
    })),
  };
});
