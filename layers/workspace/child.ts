import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { constants } from "node:os";
import type * as Cause from "effect/Cause";
import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Queue from "effect/Queue";
import * as Stream from "effect/Stream";
import { type ExecEvent, WorkspaceError } from "../../services/Workspace.ts";
import { hasOnlyDead, signalProcess } from "../processes.ts";
import type { Environment } from "./variables.ts";

export type Output = Exclude<ExecEvent, { readonly _tag: "Exit" }>;

export interface ChildOptions {
  readonly cwd?: string;
  readonly env: Environment;
  readonly takesInput: boolean;
  /** Ends the output soon after the exit, since a process in the background can hold the pipes open for ever. */
  readonly mayLeaveStragglers?: boolean;
}

/** A process that leads a group of its own. */
export interface Child {
  readonly pid: number;
  /** Input that the process no longer reads is dropped. */
  readonly send: (input: Uint8Array | string) => void;
  /** As `send`, but waits until the input is taken. */
  readonly write: (input: Uint8Array) => Effect.Effect<void>;
  readonly endInput: Effect.Effect<void>;
  /** What it prints, for one reader at a time. It is held up while too much is unread. */
  readonly output: Stream.Stream<Output>;
  readonly exitCode: Effect.Effect<number>;
  readonly isRunning: () => boolean;
  /** Whether anything is left in its group, or holds its pipes. */
  readonly hasSurvivors: () => boolean;
  /** Ends the whole group. It gets a moment to clean up. */
  readonly stop: Effect.Effect<void>;
}

const MOST_UNREAD = 8;
// Enough for all that a pipe can still hold when its writer exits.
const MOST_UNREAD_AFTER_EXIT = 64;
// Several short waits, each a turn of the event loop, let the pipes drain even on a stalled machine.
const DRAIN = { turns: 5, ms: 30 };
const GRACE = { polls: 30, ms: 10 };

// A process takes real time to end, even under a test clock.
const pause = Effect.callback<void>((resume) => void setTimeout(resume, GRACE.ms, Effect.void));

export const programNotFound = (program: string): WorkspaceError =>
  new WorkspaceError({ reason: "NotFound", message: `${program} was not found. Install it, or put it on PATH.` });

const cannotStart = (program: string, cwd: string, { code, message }: NodeJS.ErrnoException): WorkspaceError => {
  if (code === "ENOENT" && existsSync(cwd)) return programNotFound(program);
  // Node's own message about an argument would repeat it.
  const causes: Readonly<Record<string, string>> = {
    ENOENT: `${cwd} does not exist`,
    ERR_INVALID_ARG_VALUE: "an argument is empty or holds a NUL character",
  };
  return new WorkspaceError({ reason: "Spawn", message: `cannot run ${program}: ${causes[code ?? ""] ?? message}` });
};

const follow = (child: ChildProcess, pid: number, unread: Queue.Queue<Output, Cause.Done>, cut: boolean): Child => {
  const pipes = [child.stdout, child.stderr];
  const exited = Deferred.makeUnsafe<number>();
  let room = MOST_UNREAD;
  let timer: NodeJS.Timeout | undefined;
  let groupLives = true;

  // Once the group is gone, its number may become another's.
  const signalGroup = (signal: NodeJS.Signals | 0): boolean => {
    groupLives &&= signalProcess(-pid, signal);
    return groupLives;
  };
  const hasLiving = (): boolean => signalGroup(0) && !hasOnlyDead(pid);

  const resume = (): void => {
    for (const pipe of pipes) pipe?.resume();
  };
  // From here on output is dropped, so that a server left in the background never blocks on a full pipe.
  const end = (): void => {
    clearTimeout(timer);
    Queue.endUnsafe(unread);
    resume();
  };
  const drain = (turns: number): void => {
    timer = setTimeout(turns > 1 ? () => drain(turns - 1) : end, DRAIN.ms);
  };

  for (const [_tag, pipe] of [
    ["Stdout", child.stdout],
    ["Stderr", child.stderr],
  ] as const) {
    pipe?.on("error", end).on("data", (bytes: Buffer) => {
      if (Queue.offerUnsafe(unread, { _tag, bytes }) && Queue.sizeUnsafe(unread) >= room) pipe.pause();
    });
  }
  child.stdin?.on("error", () => {});
  child.on("close", end).on("exit", (code, signal) => {
    room = MOST_UNREAD_AFTER_EXIT;
    if (cut) drain(DRAIN.turns);
    Deferred.doneUnsafe(exited, Effect.succeed(code ?? 128 + constants.signals[signal ?? "SIGKILL"]));
  });

  return {
    pid,
    send: (input) => void child.stdin?.write(input),
    write: (input) => Effect.callback((done) => void child.stdin?.write(input, () => done(Effect.void))),
    endInput: Effect.sync(() => void child.stdin?.end()),
    output: Stream.fromPull(Effect.succeed(Effect.andThen(Effect.sync(resume), Queue.takeAll(unread)))),
    exitCode: Deferred.await(exited),
    isRunning: () => !Deferred.isDoneUnsafe(exited),
    hasSurvivors: () => hasLiving() || pipes.some((pipe) => pipe?.readable),
    stop: Effect.gen(function* () {
      end();
      if (signalGroup("SIGTERM")) {
        for (let poll = 0; poll < GRACE.polls && hasLiving(); poll += 1) yield* pause;
      }
      if (signalGroup("SIGKILL")) yield* Deferred.await(exited);
      for (const pipe of child.stdio) pipe?.destroy();
    }),
  };
};

/** Starts a process on Node's own pipes. The streams of `effect/process` would triple the cost of a short command. */
export const startChild = (
  [program = "", ...args]: ReadonlyArray<string>,
  { cwd = ".", env, takesInput, mayLeaveStragglers = false }: ChildOptions,
): Effect.Effect<Child, WorkspaceError> =>
  Effect.flatMap(Queue.unbounded<Output, Cause.Done>(), (unread) =>
    Effect.callback((resume) => {
      const fail = (error: unknown): void => resume(cannotStart(program, cwd, error as NodeJS.ErrnoException));
      try {
        const stdin = takesInput ? "pipe" : "ignore";
        const child = spawn(program, args, { cwd, env, detached: true, stdio: [stdin, "pipe", "pipe"] }).on(
          "error",
          fail,
        );
        if (child.pid !== undefined) resume(Effect.succeed(follow(child, child.pid, unread, mayLeaveStragglers)));
      } catch (error) {
        fail(error);
      }
    }),
  );
