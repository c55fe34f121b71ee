import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { openTrace } from "../../layers/trace/jsonl.ts";
import { Copies } from "../../services/Copies.ts";
import { Probe } from "../../services/Probe.ts";
import { Trace } from "../../services/Trace.ts";
import type { Spent } from "../../src/loop/budget.ts";
import { closingRecord, loopResult } from "../../src/loop/ending.ts";
import { confirmAdopted } from "../../src/parallel/adopt.ts";
import { failedWith, INTERRUPTED, type JobEnd, type Work } from "../../src/parallel/job.ts";
import { raceAttempts } from "../../src/parallel/race.ts";
import { totalSpent } from "../../src/parallel/tally.ts";
import { type Observer, Progress } from "../../src/progress.ts";
import { formatUsage } from "../../src/report/format.ts";
import { pruneRuns } from "../../src/runs/store.ts";
import { printable } from "../../src/text/printable.ts";
import { plural } from "../../src/text/words.ts";
import type { RunFlags } from "../commands/agent.ts";
import { Ended } from "../exit.ts";
import { painter, printErr, printOut } from "../output.ts";
import { openBoard } from "../views/board.ts";
import { endLine, keptLines } from "../views/jobs.ts";
import { printJsonEvents } from "../views/jsonEvents.ts";
import { showProgress } from "../views/progress.ts";
import { openScreen, paint } from "../views/screen.ts";
import { runSummary } from "../views/summary.ts";
import { admitJobs, jobLog, loopInCopy, openCopies } from "../wiring/batch.ts";
import { endOfJobs, gravestEnd } from "../wiring/jobsEnding.ts";
import { lockWorkspace, openProbe, type Project } from "../wiring/project.ts";
import { logFrom } from "../wiring/settings.ts";
import type { TaskError } from "../wiring/task.ts";

/** `mouser run --attempts`. There is an attempt for each entry of `named`, which is its model or the default. */
export const runAttempts = Effect.fnUntraced(function* (
  project: Project,
  instruction: string,
  flags: RunFlags,
  named: ReadonlyArray<string | undefined>,
): Effect.fn.Return<void, TaskError | Ended, Scope.Scope> {
  const { workspace } = project;
  const { format = process.stdout.isTTY ? "text" : "json" } = flags;
  const [say, style] = format === "text" ? [printOut, painter(process.stdout)] : [printErr, paint];
  const models = yield* Effect.forEach(named, (model) => admitJobs(project, { ...flags, model }));
  const log = logFrom(flags, project);
  yield* lockWorkspace(project);
  const probe = yield* openProbe(project, { ownPaths: [log, ...models.map((_, index) => jobLog(log, index + 1))] });
  const trace = yield* openTrace(log);
  const copies = yield* openCopies(project, probe);
  yield* Effect.addFinalizer(() => Effect.ignore(pruneRuns(workspace)));

  const board = yield* openBoard;
  const lanes = models.map((model, index) => board.lane(`attempt-${index + 1}`, model));
  const attempts = lanes.map((lane, index): Work<TaskError> => {
    const print: Observer = format === "json" ? printJsonEvents() : () => Effect.void;
    const own = { ...flags, model: models[index], log: jobLog(log, index + 1) };
    return loopInCopy(project, instruction, own, (event) => Effect.andThen(print(event), lane.observe(event)));
  });
  const spent = (): Spent => totalSpent(lanes.map((lane) => lane.tally().spent));
  const ends: Array<JobEnd<TaskError>> = [];
  let last: JobEnd<TaskError> = INTERRUPTED;
  const startedAt = Date.now();
  yield* Effect.addFinalizer(() => Effect.ignore(trace.write(closingRecord(last, spent(), Date.now() - startedAt))));

  const services = Context.make(Copies, copies).pipe(Context.add(Probe, probe), Context.add(Trace, trace));
  const applied = yield* raceAttempts({
    task: instruction,
    attempts,
    onEnd: (number, end) =>
      Effect.sync(() => {
        ends.push(end);
        lanes[number - 1]?.end(endLine({ ...end, reason: workspace.redact(end.reason) }, paint));
      }),
    onKept: (number, kept) => Effect.forEach(keptLines(kept), (line) => say(`[attempt-${number}] ${line}`)),
  }).pipe(
    Effect.provide(services),
    Effect.tapError((error) =>
      Effect.sync(() => {
        last = failedWith(error);
      }),
    ),
  );
  const total = `${plural(models.length, "attempt")} took ${formatUsage(spent().tokens)} together.`;
  if (!applied) {
    last = gravestEnd(ends) ?? last;
    yield* say(`No attempt was verified, so none was applied. ${total}`);
    return yield* endOfJobs(ends);
  }

  yield* say(`Applied attempt ${applied.winner} (${printable(applied.run.model)}). ${total}`);
  const run = yield* Effect.flatMap(openScreen, (screen) =>
    Effect.provideService(confirmAdopted(applied.run), Progress, showProgress(screen, { detailed: false })),
  ).pipe(Effect.provide(services), Effect.scoped);
  const conclusion = run.conclusion ?? INTERRUPTED;
  last = { ...conclusion, run };
  yield* say(runSummary({ ...loopResult(run, conclusion), runId: probe.runId }, style));
  return yield* new Ended({ ending: conclusion.outcome });
}, Effect.scoped);
