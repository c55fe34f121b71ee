import * as fs from "node:fs";
import * as Result from "effect/Result";

export interface ProcessFacts {
  /** It has ended, and only waits to be reaped. */
  readonly isDead: boolean;
  readonly group: number;
  readonly startedAt: string;
}

/** `undefined` for a process that is gone, and for any without `/proc`. */
export const factsOfProcess = (pid: number | string): ProcessFacts | undefined => {
  const stat = Result.getOrUndefined(Result.try(() => fs.readFileSync(`/proc/${pid}/stat`, "utf8")));
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  return fields && { isDead: fields[0] === "Z", group: Number(fields[2]), startedAt: fields[19] ?? "" };
};

/** Signals a process or, by its negated number, a group, and tells whether there was one. */
export const signalProcess = (pid: number, signal: NodeJS.Signals | 0): boolean =>
  Result.isSuccess(Result.try(() => process.kill(pid, signal)));

/** The dead still count as a group's members, and a container's first process may take seconds to reap them. */
export const hasOnlyDead = (group: number): boolean => {
  const members = (fs.existsSync("/proc") ? fs.readdirSync("/proc") : [])
    .flatMap((name) => (/^\d/.test(name) && factsOfProcess(name)) || [])
    .filter((facts) => facts.group === group);
  return members.length > 0 && members.every(({ isDead }) => isDead);
};
