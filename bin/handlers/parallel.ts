import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { traceFile } from "../../layers/home.ts";
import { Copies } from "../../services/Copies.ts";
import { UsageError } from "../../services/UsageError.ts";
import { unattended } from "../../src/agent/unattended.ts";
import { failedWith, INTERRUPTED, keepWork, workInCopy } from "../../src/parallel/job.ts";
import { parseTaskList } from "../../src/parallel/taskList.ts";
import type { Observer } from "../../src/progress.ts";
import { locateRepository } from "../../src/workspace/repository.ts";
import type { ParallelFlags } from "../commands/batch.ts";
import { Ended } from "../exit.ts";
import { painter, printOut } from "../output.ts";
import { type Board, openBoard } from "../views/board.ts";
import { endLine } from "../views/jobs.ts";
import { parallelJson, parallelSummary, type TaskReport } from "../views/parallel.ts";
import { paint } from "../views/screen.ts";
import { admitJobs, jobLog, loopInCopy, openCopies } from "../wiring/batch.ts";
import { endOfJobs } from "../wiring/jobsEnding.ts";
import { openProbe, openProject, type Project } from "../wiring/project.ts";
import { askQuestion } from "../wiring/question.ts";
import type { TaskError } from "../wiring/task.ts";
import { readNamedFile } from "../wiring/textFile.ts";

/** Carries out one task, and hands its report to `settle` however it ends. */
type Job = (
  task: { readonly number: number; readonly task: string; readonly observe: Observer },
  settle: (report: Omit<TaskReport, "number" | "task">) => Effect.Effect<void>,
) => Effect.Effect<void>;

const tasksFrom = Effect.fnUntraced(function* ({
  tasks,
  file,
}: ParallelFlags): Effect.fn.Return<ReadonlyArray<string>, UsageError> {
  const blank = tasks.findIndex((task) => task.trim() === "");
  if (blank >= 0) return yield* new UsageError({ message: `task ${blank + 1} is empty` });
  const all = [...tasks.map((task) => task.trim()), ...(file ? parseTaskList(yield* readNamedFile(file)) : [])];
  if (all.length > 0) return all;
  return yield* new UsageError({
    message: file
      ? `${file} has no tasks: every line is blank or a comment`
      : 'no task was given. Try: mouser parallel --isolate "Fix the date parser" "Add a --quiet flag"',
  });
});

const questionJob =
  (project: Project, mode: "ask" | "plan", flags: ParallelFlags): Job =>
  ({ task, observe }, settle) =>
    askQuestion(project, { mode, prompt: task }, flags, { observe, approver: unattended(flags) }).pipe(
      Effect.matchEffect({
        onSuccess: ({ outcome, reason, reply }) => settle({ end: { outcome, reason }, reply }),
        onFailure: (error) => settle({ end: failedWith(error) }),
      }),
      Effect.onInterrupt(() => settle({ end: INTERRUPTED })),
    );

const isolatedJob = Effect.fnUntraced(function* (
  project: Project,
  flags: ParallelFlags,
): Effect.fn.Return<Job, TaskError, Scope.Scope> {
  const { workspace } = project;
  if (!(yield* locateRepository(workspace)).isGit) {
    const message = `each result is kept on a branch, and ${workspace.root} is not in a git repository. Run \`git init\` first.`;
    return yield* new UsageError({ message });
  }
  const copies = yield* openCopies(project, yield* openProbe(project));
  const log = traceFile(workspace.root);
  return ({ number, task, observe }, settle) =>
    workInCopy(
      { task, number, keepAs: "branch" },
      loopInCopy(project, task, { ...flags, log: jobLog(log, number) }, observe),
      (worked) => Effect.flatMap(keepWork(worked), (kept) => settle({ end: worked.end, kept })),
    ).pipe(Effect.provideService(Copies, copies));
});

export const parallel = Effect.fnUntraced(function* (
  flags: ParallelFlags,
): Effect.fn.Return<void, TaskError | Ended, Scope.Scope> {
  const { mode = flags.isolate ? "run" : "ask", concurrency = 3 } = flags;
  const tasks = yield* tasksFrom(flags);
  const project = yield* openProject(flags);
  const { redact } = project.workspace;
  yield* admitJobs(project, flags);
  const job = mode === "run" ? yield* isolatedJob(project, flags) : questionJob(project, mode, flags);

  const notStarted = { outcome: "aborted", reason: "it was not started" } as const;
  const reports = tasks.map((task, index): TaskReport => ({ number: index + 1, task: redact(task), end: notStarted }));
  const perform = (board: Board, task: string, index: number): Effect.Effect<void> =>
    Effect.suspend(() => {
      const about = { number: index + 1, task: redact(task) };
      const lane = board.lane(`parallel-${about.number}`, about.task);
      return job({ ...about, observe: lane.observe }, ({ end, ...rest }) =>
        Effect.sync(() => {
          const report = { ...about, ...rest, ...lane.tally(), end: { ...end, reason: redact(end.reason) } };
          reports[index] = report;
          lane.end(endLine(report.end, paint));
        }),
      );
    });
  const summarise = Effect.suspend(() =>
    printOut(flags.format === "json" ? parallelJson(reports) : parallelSummary(reports, painter(process.stdout))),
  );

  yield* openBoard.pipe(
    Effect.flatMap((board) => Effect.forEach(tasks, (task, index) => perform(board, task, index), { concurrency })),
    Effect.scoped,
    Effect.ensuring(summarise),
  );
  if (reports.some(({ kept }) => kept?.folder)) return yield* new Ended({ ending: "error" });
  yield* endOfJobs(reports.map(({ end }) => end));
}, Effect.scoped);
