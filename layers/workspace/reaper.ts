import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { WorkspaceError } from "../../services/Workspace.ts";
import type { Child } from "./child.ts";
import { survivingShell } from "./survivingShell.ts";

// A process can leave its group, but it keeps its environment, so a mark there finds it again.
// The mark is a pattern, since the `grep -F` of BusyBox looks no further than the first variable.
export const SWEEP = `
marked() {
  if [ -r /proc/self/environ ]; then
    exec grep -ls -e "$1" /proc/[0-9]*/environ
  else
    ps axeww -o pid= -o command= | MARK=\${1#?} awk 'index($0, " M" ENVIRON["MARK"]) { print $1 }'
  fi
}
sweep() {
  for _ in 1 2 3 4 5; do
    pids=$(marked "M$1")
    [ -n "$pids" ] || return 0
    for pid in $pids; do
      pid=\${pid#/proc/}; pid=\${pid%/environ}
      [ "$pid" = 1 ] || kill -9 "-$pid"; kill -9 "$pid"
    done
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
  /** Has the process group killed if Mouser dies before the function that is returned is called. */
  readonly watch: (group: number) => () => void;
  /** Kills every process whose mark starts with this text. */
  readonly sweep: (mark: string) => Effect.Effect<void>;
}

/** One small shell that outlives Mouser just long enough to kill what Mouser started. */
export const makeReaper: Effect.Effect<Reaper, WorkspaceError, Scope.Scope> = Effect.gen(function* () {
  const variable = newMarkVariable();
  // The mark goes without its first letter, so that a search of command lines does not find the sweeper.
  const sweeper = (mark: string): Effect.Effect<Child, WorkspaceError, Scope.Scope> =>
    survivingShell("mouser-reaper", WATCH, `${variable.slice(1)}=${mark}`);

  const watcher = yield* sweeper("");
  const groups = new Set<number>();
  const tell = (): void => watcher.send(`${[...groups].join(" ")}\n`);
  return {
    variable,
    watch: (group) => {
      groups.add(group);
      tell();
      return () => {
        if (groups.delete(group)) tell();
      };
    },
    sweep: (mark) => Effect.ignore(Effect.scoped(sweeper(mark))),
  };
});
