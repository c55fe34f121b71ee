import { constants } from "node:os";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import type * as PlatformError from "effect/PlatformError";
import * as ChildProcess from "effect/process/ChildProcess";
import * as ChildProcessSpawner from "effect/process/ChildProcessSpawner";
import * as Rec from "effect/Record";
import * as Result from "effect/Result";
import * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import { type Exec, type ExecEvent, type ExecOptions, WorkspaceError } from "../../services/Workspace.ts";
import { isSecretVariable } from "../../src/secrets.ts";
import { joinPath } from "../../src/text/paths.ts";
import { stdinStream } from "../../src/workspace/commands.ts";
import { makeReaper } from "./reaper.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

// A background child can hold the pipes open for ever. Several short waits, each a turn of the
// event loop, let the output that the command itself wrote drain even on a stalled machine.
const drainAfterExit = Effect.repeat(Effect.sleep("30 millis"), { times: 4 });

export const programNotFound = (program: string): WorkspaceError =>
  new WorkspaceError({ reason: "NotFound", message: `${program} was not found. Install it, or put it on PATH.` });

export const toWorkspaceError = (program: string, error: PlatformError.PlatformError): WorkspaceError =>
  error.reason._tag === "NotFound" && error.reason.module === "ChildProcess"
    ? programNotFound(program)
    : new WorkspaceError({ reason: "Spawn", message: `cannot run ${program}: ${causeOf(error)}` });

// The error's own message repeats the whole command line.
const causeOf = ({ reason }: PlatformError.PlatformError): string =>
  reason.description ?? (reason.cause instanceof Error ? reason.cause.message : reason._tag);

const codeOf = (status: ChildProcessSpawner.ExitStatus): number =>
  status._tag === "Exited" ? status.code : 128 + constants.signals[status.signal as NodeJS.Signals];

/** The environment less its keys, except for those that are passed by name. */
export const withoutSecrets = (environment: Environment, passed: ExecOptions["secrets"] = []): Environment =>
  passed === "all"
    ? environment
    : Rec.filter(environment, (_, name) => !isSecretVariable(name) || passed.includes(name));

/** Runs commands on this machine, each in a process group of its own that dies with Mouser. */
export const makeLocalExec = Effect.fnUntraced(function* (
  root: string,
  environment: Environment,
): Effect.fn.Return<Exec, WorkspaceError, ChildProcessSpawner.ChildProcessSpawner | Scope.Scope> {
  const spawner = yield* ChildProcessSpawner.ChildProcessSpawner;
  const reaper = yield* Effect.mapError(makeReaper, (error) => toWorkspaceError("sh", error));
  const publicEnvironment = withoutSecrets(environment);
  const scopeMarks = new WeakMap<Scope.Scope, string>();
  let marks = 0;

  // Marks nest, so one sweep at the end of a scope covers every command that ran in it.
  const markOf = Effect.fnUntraced(function* (background: Scope.Scope): Effect.fn.Return<string> {
    const known = scopeMarks.get(background);
    if (known) return known;
    const mark = `${++marks}:`;
    scopeMarks.set(background, mark);
    yield* Scope.addFinalizer(background, reaper.sweep(mark));
    return mark;
  });

  const start = Effect.fnUntraced(function* (
    [program = "", ...args]: ReadonlyArray<string>,
    options: ExecOptions,
  ): Effect.fn.Return<Stream.Stream<ExecEvent, PlatformError.PlatformError>, PlatformError.PlatformError, Scope.Scope> {
    const { background, secrets, stdin } = options;
    const mark = `${background ? yield* markOf(background) : ""}${++marks}:`;
    const owner = yield* Scope.fork(background ?? (yield* Effect.scope));
    let finished = false;
    yield* Effect.addFinalizer(() =>
      finished ? Effect.void : Effect.andThen(Scope.close(owner, Exit.void), reaper.sweep(mark)),
    );
    const command = ChildProcess.make(program, args, {
      cwd: joinPath(root, options.cwd ?? ""),
      env: {
        ...(secrets?.length ? withoutSecrets(environment, secrets) : publicEnvironment),
        ...options.env,
        [reaper.variable]: mark,
      },
      stdin: stdin === undefined ? "ignore" : stdinStream(stdin),
      forceKillAfter: "300 millis",
    });
    const child = yield* Scope.provide(spawner.spawn(command), owner);
    yield* Scope.provide(reaper.watch(child.pid), owner);

    const output = Stream.merge(
      Stream.map(child.stdout, (bytes): ExecEvent => ({ _tag: "Stdout", bytes })),
      Stream.map(child.stderr, (bytes): ExecEvent => ({ _tag: "Stderr", bytes })),
    );
    const exit = Effect.gen(function* () {
      const code = codeOf(yield* child.exitStatus);
      finished = true;
      // A server left in the background must not block on a full pipe.
      if (background && groupIsAlive(child.pid)) yield* Effect.forkIn(Effect.ignore(Stream.runDrain(output)), owner);
      else yield* Scope.close(owner, Exit.void);
      return { _tag: "Exit", code } as const;
    });
    return Stream.concat(
      options.actor === "mouser"
        ? output
        : Stream.interruptWhen(output, Effect.andThen(child.exitStatus, drainAfterExit)),
      Stream.fromEffect(exit),
    );
  });

  return (argv, options = {}) =>
    Stream.mapError(Stream.unwrap(start(argv, options)), (error) => toWorkspaceError(argv[0] ?? "", error));
});

const groupIsAlive = (group: number): boolean => Result.isSuccess(Result.try(() => process.kill(-group, 0)));
