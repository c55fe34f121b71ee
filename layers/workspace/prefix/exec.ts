import * as Effect from "effect/Effect";
import * as Scope from "effect/Scope";
import * as Semaphore from "effect/Semaphore";
import * as Stream from "effect/Stream";
import { type Exec, type ExecEvent, type ExecOptions, WorkspaceError } from "../../../services/Workspace.ts";
import { programNotFound } from "../child.ts";
import { newMarkVariable, SWEEP } from "../reaper.ts";
import { errandFor, parseReport, type Report, workerSetup } from "./errand.ts";
import { type FarShell, openShell, type Route } from "./shell.ts";

interface Worker extends FarShell {
  readonly mark: string;
}

const MOST_IDLE = 3;

const exitOf = (
  { code, missing }: Report,
  [program = ""]: ReadonlyArray<string>,
  { cwd }: ExecOptions,
): Effect.Effect<ExecEvent, WorkspaceError> => {
  if (missing === undefined) return Effect.succeed({ _tag: "Exit", code });
  const message = `cannot run ${program}: ${cwd} is not a folder`;
  return Effect.fail(
    missing === "program" ? programNotFound(program) : new WorkspaceError({ reason: "Spawn", message }),
  );
};

/**
 * Runs commands behind a prefix, in shells that are kept for the next command, since connecting costs far more than
 * a command does. One more shell only stops things: when asked to, and when its input ends, as it does with Mouser.
 */
export const makePrefixExec = Effect.fnUntraced(function* (route: Route): Effect.fn.Return<Exec, never, Scope.Scope> {
  const shells = yield* Scope.fork(yield* Effect.scope, "parallel");
  const open = (...call: Parameters<typeof openShell>): Effect.Effect<FarShell, WorkspaceError> =>
    Scope.provide(openShell(...call), shells);
  const variable = newMarkVariable();
  const sweep = (mark: string): string => `sweep ${variable.slice(1)}=${mark}`;

  let watcher: FarShell | undefined;
  const watching = Semaphore.makeUnsafe(1);
  const liveWatcher = Effect.gen(function* () {
    if (!watcher?.isOpen()) watcher = yield* open(route, ["MOUSER_WATCH", "1"], `${SWEEP}\ntrap '${sweep("")}' EXIT`);
    return watcher;
  });

  const stop = (worker: Worker): Effect.Effect<void> =>
    Effect.flatMap(liveWatcher, ({ run }) => Stream.runDrain(run({ source: sweep(worker.mark) }))).pipe(
      watching.withPermit,
      Effect.timeout("5 seconds"),
      Effect.ignore,
      Effect.andThen(worker.close),
    );

  // The agent's stragglers may hold a shell's output open, so Mouser's own commands have shells of their own.
  const idle = { mouser: [] as Array<Worker>, agent: [] as Array<Worker> };
  let marks = 0;
  const hire = Effect.fnUntraced(function* (pool: Array<Worker>): Effect.fn.Return<Worker, WorkspaceError> {
    for (let kept = pool.pop(); kept; kept = pool.pop()) {
      if (kept.isOpen()) return kept;
      yield* kept.close;
    }
    const mark = `${++marks}:`;
    const [shell] = yield* Effect.all(
      [open(route, [variable, mark], workerSetup(`${variable}=${mark}`)), watching.withPermit(liveWatcher)],
      { concurrency: 2 },
    );
    return { ...shell, mark };
  });

  const start = Effect.fnUntraced(function* (
    argv: ReadonlyArray<string>,
    options: ExecOptions,
  ): Effect.fn.Return<Stream.Stream<ExecEvent, WorkspaceError>, WorkspaceError, Scope.Scope> {
    const { actor = "agent", background } = options;
    const errand = errandFor(argv, options);
    let report: Report | undefined;
    const release = (worker: Worker): Effect.Effect<void> => {
      if (report?.busy && background)
        return Effect.andThen(Effect.forkIn(worker.drain, background), Scope.addFinalizer(background, stop(worker)));
      if (report === undefined || report.busy) return stop(worker);
      if (errand.last || idle[actor].length >= MOST_IDLE) return worker.close;
      return Effect.sync(() => void idle[actor].push(worker));
    };
    const worker = yield* Effect.acquireRelease(hire(idle[actor]), release, { interruptible: true });
    return Stream.mapEffect(worker.run(errand), (event) => {
      if (event._tag !== "Done") return Effect.succeed(event);
      report = parseReport(event.report);
      return exitOf(report, argv, options);
    });
  });

  return (argv, options = {}) => Stream.unwrap(start(argv, options));
});
