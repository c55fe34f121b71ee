import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { UsageError } from "../../services/UsageError.ts";
import type { WorkspaceError } from "../../services/Workspace.ts";
import { readHarnessFile } from "../../src/harness/files.ts";
import { PLAN_FILE } from "../../src/harness/plan.ts";
import { specFile } from "../../src/harness/spec.ts";
import { harnessPaths } from "../../src/meris.ts";
import type { RaceFlags, RunFlags } from "../commands/agent.ts";
import { Ended } from "../exit.ts";
import { painter, printErr, printOut } from "../output.ts";
import { paint } from "../views/screen.ts";
import { runSummary } from "../views/summary.ts";
import { openTerminal } from "../views/terminal.ts";
import { openProject, type Project } from "../wiring/project.ts";
import { taskFrom } from "../wiring/settings.ts";
import { type EndedRun, runTask, type TaskError } from "../wiring/task.ts";

/** The task, after the checklists that `--from-plan` and `--from-spec` ask for. */
const instructionFrom = Effect.fnUntraced(function* (
  { workspace }: Project,
  flags: RunFlags,
): Effect.fn.Return<string, UsageError | WorkspaceError> {
  const parts: Array<string> = [];
  for (const name of [...(flags.fromPlan ? [PLAN_FILE] : []), ...(flags.fromSpec ? [specFile("tasks")] : [])]) {
    const text = yield* readHarnessFile(workspace, name);
    if (text === undefined)
      yield* printErr(`mouser: ${harnessPaths(name)[0]} does not exist, so the task goes without it`);
    else parts.push(text.trim());
  }
  const instruction = [...parts, yield* taskFrom(flags)].filter(Boolean).join("\n\n");
  return (
    instruction ||
    (yield* new UsageError({
      message: 'no task was given. Try: mouser run "Fix the failing test" --model provider/model',
    }))
  );
});

export const runInTerminal = Effect.fnUntraced(function* (
  project: Project,
  instruction: string,
  flags: RunFlags,
): Effect.fn.Return<void, TaskError | Ended, Scope.Scope> {
  const { format = process.stdout.isTTY ? "text" : "json" } = flags;
  const terminal = yield* openTerminal({ ...flags, format });
  const onEnd = (ended: EndedRun): Effect.Effect<void> => {
    terminal.screen.status(undefined);
    return format === "text"
      ? printOut(runSummary(ended, painter(process.stdout)))
      : printErr(runSummary(ended, paint));
  };
  const { outcome } = yield* Effect.tapError(
    runTask(project, instruction, flags, { ...terminal, onEnd }),
    terminal.reportFailure,
  );
  return yield* new Ended({ ending: outcome });
});

/** Each attempt is a copy of the repository and a stream of requests. */
const MOST_ATTEMPTS = 64;

const whyNotRace = (flags: RunFlags, attempts: number, models: number): string | undefined => {
  if (attempts < models) return `${models} models were named, so --attempts must be ${models} or more`;
  if (attempts > MOST_ATTEMPTS) return `--attempts can be ${MOST_ATTEMPTS} at most`;
  if (attempts === 1) return undefined;
  if (flags.noSensor) return "--no-sensor verifies nothing, so it cannot choose among attempts";
  if (flags.approve) return "attempts run side by side, so they do not go with --approve";
  return flags.session || flags.sessionId
    ? "each attempt has a new session, so they do not go with --session or --session-id"
    : undefined;
};

export const run = Effect.fnUntraced(function* ({
  model: models = [],
  attempts = Math.max(1, models.length),
  ...others
}: RaceFlags): Effect.fn.Return<void, TaskError | Ended, Scope.Scope> {
  const flags = { ...others, model: models[0] };
  const message = whyNotRace(flags, attempts, models.length);
  if (message) return yield* new UsageError({ message });
  if (flags.noSensor && (flags.requireChecks || flags.hiddenChecks?.length)) {
    return yield* new UsageError({
      message: "--no-sensor runs no checks, so it does not go with --require-checks or --hidden-check",
    });
  }
  const project = yield* openProject(flags);
  const instruction = yield* instructionFrom(project, flags);
  if (attempts === 1) return yield* runInTerminal(project, instruction, flags);
  const { runAttempts } = yield* Effect.promise(() => import("./attempts.ts"));
  yield* runAttempts(
    project,
    instruction,
    flags,
    Arr.makeBy(attempts, (index) => models[index % models.length]),
  );
}, Effect.scoped);
