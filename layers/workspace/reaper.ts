import type * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import type * as PlatformError from "effect/PlatformError";
import * as ChildProcess from "effect/process/ChildProcess";
import * as ChildProcessSpawner from "effect/process/ChildProcessSpawner";
import * as Queue from "effect/Queue";
import type * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import { toBytes } from "../../src/text/bytes.ts";

// A process can leave its group, but it keeps its environment, so a mark there finds it again.
// The mark is a pattern, since the `grep -F` of BusyBox looks no further than the first variable.
export const SWEEP = `
marked() {
  if [ -r /proc/self/environ ]; then
    printf '%s\\n' /proc/[0-9]*/environ | xargs grep -ls -e "$1" | cut -d/ -f3
  else
    ps axeww -o pid= -o command= | MARK=\${1#?} awk 'index($0, " M" ENVIRON["MARK"]) { print $1 }'
  fi
}
sweep() {
  for _ in 1 2 3 4 5; do
    pids=$(marked "M$1")
    [ -n "$pids" ] || return 0
    for pid in $pids; do [ "$pid" = 1 ] || kill -9 "-$pid"; kill -9 "$pid"; done
  done
}`;

// Standard input closes when Mouser ends, however it ends. Each line lists the live process groups.
const WATCH = `${SWEEP}
while read -r line; do groups=$line; done
for group in $groups; do kill -9 "-$group"; done
sweep "$1"`;

/** The name is unique, so that a Mouser within a Mouser keeps the outer mark too. */
export const newMarkVariable = (): string => `MOUSER_JOB_${process.pid}_${Math.random().toString(36).slice(2, 10)}`;

export interface Reaper {
  /** The variable that marks a process and all that it starts. */
  readonly variable: string;
  /** Has the process group killed if Mouser dies before the scope closes. */
  readonly watch: (group: number) => Effect.Effect<void, never, Scope.Scope>;
  /** Kills every process whose mark starts with this text. */
  readonly sweep: (mark: string) => Effect.Effect<void>;
}

/** One small shell that outlives Mouser just long enough to kill what Mouser started. */
export const makeReaper: Effect.Effect<
  Reaper,
  PlatformError.PlatformError,
  ChildProcessSpawner.ChildProcessSpawner | Scope.Scope
> = Effect.gen(function* () {
  const spawner = yield* ChildProcessSpawner.ChildProcessSpawner;
  const variable = newMarkVariable();
  // The mark goes without its first letter, so that a search of command lines does not find the sweeper.
  const shell = (source: string, mark: string, stdin: ChildProcess.CommandInput): ChildProcess.Command =>
    ChildProcess.make("/bin/sh", ["-c", source, "mouser-reaper", `${variable.slice(1)}=${mark}`], {
      cwd: "/",
      env: { PATH: process.env.PATH },
      stdin,
      stdout: "ignore",
      stderr: "ignore",
    });

  const groups = new Set<number>();
  const lines = yield* Queue.unbounded<Uint8Array, Cause.Done>();
  const watcher = yield* spawner.spawn(shell(WATCH, "", Stream.fromQueue(lines)));
  yield* Effect.addFinalizer(() => Effect.andThen(Queue.end(lines), Effect.ignore(watcher.exitStatus)));
  const update = (change: () => void): Effect.Effect<void> =>
    Effect.sync(() => {
      change();
      Queue.offerUnsafe(lines, toBytes(`${[...groups].join(" ")}\n`));
    });

  return {
    variable,
    watch: (group) =>
      Effect.acquireRelease(
        update(() => groups.add(group)),
        () => update(() => groups.delete(group)),
      ),
    sweep: (mark) => Effect.ignore(spawner.exitCode(shell(`${SWEEP}\nsweep "$1"`, mark, "ignore"))),
  };
});
