import * as fs from "node:fs";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { UsageError } from "../services/UsageError.ts";
import { WorkspaceError } from "../services/Workspace.ts";
import { stateDir } from "./home.ts";
import { factsOfProcess, signalProcess } from "./processes.ts";
import { io } from "./workspace/localFiles.ts";

const held = new Set<string>();

/** When a process started, which tells it from a later one with the same id. Empty without `/proc`. */
const startOf = (pid: number): string => {
  const facts = factsOfProcess(pid);
  return facts?.isDead ? "ended" : (facts?.startedAt ?? "");
};

const isLive = (claim: string): boolean => {
  const [pid, start] = claim.split("-");
  if (Number(pid) === process.pid) return held.has(claim);
  return signalProcess(Number(pid), 0) && startOf(Number(pid)) === start;
};

let claims = 0;

/**
 * Takes a lock for the life of the scope, or fails with `inUse`. Each claimant leaves its name in the folder and then
 * looks for others, so that two can never both win, and a killed one leaves nothing that has to be broken.
 */
export const takeLock = Effect.fnUntraced(function* <E>(
  folder: string,
  inUse: (pid: string) => E,
): Effect.fn.Return<void, E | WorkspaceError, Scope.Scope> {
  const own = `${process.pid}-${startOf(process.pid)}-${++claims}`;
  const release = io(() => {
    held.delete(own);
    fs.rmSync(`${folder}/${own}`, { force: true });
  });
  const rivals = yield* Effect.acquireRelease(
    io(() => {
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
      fs.writeFileSync(`${folder}/${own}`, "");
      held.add(own);
      const [dead, live] = [false, true].map((state) =>
        fs.readdirSync(folder).filter((claim) => claim !== own && isLive(claim) === state),
      );
      for (const claim of dead ?? []) fs.rmSync(`${folder}/${claim}`, { force: true });
      return live ?? [];
    }),
    () => Effect.ignore(release),
  );
  if (rivals[0] === undefined) return;
  yield* release;
  return yield* Effect.fail(inUse(rivals[0].split("-")[0] ?? ""));
});

/** Two runs in one folder would each take the other's edits for their own. `address` tells the folder from all others. */
export const lockFolder = (
  root: string,
  address: string = root,
): Effect.Effect<void, UsageError | WorkspaceError, Scope.Scope> =>
  takeLock(
    `${stateDir(address)}/lock`,
    (pid) => new UsageError({ message: `another run (process ${pid}) is at work in ${root}` }),
  ).pipe(
    Effect.catchTag(
      "WorkspaceError",
      ({ reason, message }) => new WorkspaceError({ reason, message: `cannot write to MOUSE_HOME: ${message}` }),
    ),
  );
