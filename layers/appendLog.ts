import * as fs from "node:fs";
import { dirname } from "node:path";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { WorkspaceError } from "../services/Workspace.ts";
import { io } from "./workspace/localFiles.ts";

export type Append = (record: unknown) => Effect.Effect<void, WorkspaceError>;

/** Opens a JSON Lines file that only the user can read. Each record is one write, so it survives `kill -9`. */
export const openAppendLog = Effect.fnUntraced(function* (
  file: string,
): Effect.fn.Return<Append, WorkspaceError, Scope.Scope> {
  const descriptor = yield* Effect.acquireRelease(
    io(() => {
      fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      return fs.openSync(file, "a+", 0o600);
    }),
    (open) => Effect.ignore(io(() => fs.closeSync(open))),
  );
  yield* io(() => endsMidLine(descriptor) && fs.writeFileSync(descriptor, "\n"));
  return (record) => io(() => fs.writeFileSync(descriptor, `${JSON.stringify(record)}\n`));
});

/** Whether a log ends in a torn line, which must not swallow the next record. */
export const endsMidLine = (descriptor: number): boolean => {
  const { size } = fs.fstatSync(descriptor);
  const last = Buffer.from("\n");
  if (size > 0) fs.readSync(descriptor, last, 0, 1, size - 1);
  return last.toString() !== "\n";
};
