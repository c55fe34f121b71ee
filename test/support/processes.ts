import { spawnSync } from "node:child_process";
import { expect, vi } from "vitest";

/** A zombie is dead, though a container with no init never collects it. */
export const isAlive = (pid) => /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", `${pid}`]).stdout.toString());

export const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 25 });

export const expectDead = (pids) => eventually(() => expect(pids.filter(isAlive)).toEqual([]));
