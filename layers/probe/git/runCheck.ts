import * as Arr from "effect/Array";
import * as Duration from "effect/Duration";
import * as Effect from "effect/Effect";
import { escape as escapeRegExp } from "effect/RegExp";
import type * as Scope from "effect/Scope";
import type { Check, CheckOptions, CheckResult, TestResult } from "../../../services/Probe.ts";
import type { WorkspaceError, WorkspaceService } from "../../../services/Workspace.ts";
import { RUNNERS } from "../../../src/runners/all.ts";
import { splitNul, toText } from "../../../src/text/bytes.ts";
import { Clip, type ClipLimits } from "../../../src/text/clip.ts";
import { joinPath, within } from "../../../src/text/paths.ts";
import { printable } from "../../../src/text/printable.ts";
import { runBounded, script } from "../../../src/workspace/commands.ts";

const EXCERPT: ClipLimits = { head: 1000, tail: 3000 };
const LONGEST_LINE = 4000;

// A task runner that replays a cached result would run no test.
const CHECK_ENV = { CI: "1", TURBO_FORCE: "true", NX_SKIP_NX_CACHE: "true" };

const WITH_REPORTS = `
export MOUSER_REPORTS="$1"
${RUNNERS.flatMap(({ before }) => before ?? []).join("\n")}
bash -c "$2" 9>&-
code=$?
${RUNNERS.flatMap(({ after }) => after ?? []).join("\n")}
exit $code`;

const REPORTS = RUNNERS.flatMap(({ report }) => report ?? []);

const COLLECT = `
cd "$1" || exit 0
for report in ${REPORTS.map(({ extension }) => `*.${extension}`).join(" ")}; do
  if [ -s "$report" ]; then printf '%s\\0' "\${report##*.}"; tr -d '\\000' < "$report"; printf '\\0'; fi
done`;

/** Feeds whole lines to the runners that report on the console, and keeps an excerpt without their noise. */
const watchOutput = (): { add: (text: string) => void; finish: () => [string, ReadonlyArray<TestResult>] } => {
  const readers = RUNNERS.flatMap(({ output }) => output?.() ?? []);
  const noise = new RegExp(RUNNERS.flatMap((runner) => runner.noise?.source ?? []).join("|"));
  const excerpt = new Clip(EXCERPT);
  let partial = "";
  const add = (text: string): void => {
    const lines = printable(partial + text).split("\n");
    partial = lines.pop()?.slice(-LONGEST_LINE) ?? "";
    for (const line of lines) for (const reader of readers) reader.line(line);
    excerpt.add(lines.flatMap((line) => (noise.test(line) ? [] : `${line}\n`)).join(""));
  };
  return {
    add,
    finish: () => {
      add("\n");
      return [excerpt.render().trim(), readers.flatMap((reader) => reader.results())];
    },
  };
};

const collectReports = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  folder: string,
): Effect.fn.Return<ReadonlyArray<TestResult>, WorkspaceError> {
  const fields = splitNul(toText(yield* script(workspace, COLLECT, [folder])));
  return Arr.chunksOf(fields, 2).flatMap(
    ([extension, text = ""]) => REPORTS.find((report) => report.extension === extension)?.parse(text) ?? [],
  );
});

export const runCheck = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  repository: string,
  check: Check,
  options: CheckOptions,
): Effect.fn.Return<CheckResult, WorkspaceError, Scope.Scope> {
  const top = options.copy ?? repository;
  const cwd = joinPath(top, check.cwd);
  // A command that names the repository by its full path would leave the copy.
  const command = check.command.replace(
    new RegExp(`(?<![\\w./-])${escapeRegExp(repository)}(?![\\w.-])`, "g"),
    () => top,
  );
  const reports = options.testNames ? yield* workspace.scratch : undefined;
  const source = `cd "$3" || exit\n${reports ? WITH_REPORTS : 'exec bash -c "$2"'}`;
  const output = watchOutput();
  const [elapsed, { code, timedOut }] = yield* Effect.timed(
    runBounded(workspace, ["sh", "-c", source, "check", reports ?? "", command, cwd], {
      env: CHECK_ENV,
      secrets: options.passEnv,
      timeoutMs: options.timeoutMs,
      keep: { head: 0, tail: 0 },
      onText: output.add,
    }),
  );
  const [excerpt, printed] = output.finish();
  const reported = reports ? yield* collectReports(workspace, reports) : [];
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
}, Effect.scoped);
