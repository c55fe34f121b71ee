import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { WorkspaceError } from "../../services/Workspace.ts";
import { type Child, startChild } from "./child.ts";

/** A silent shell whose input ends when the scope closes or Mouser dies, even by `kill -9`. The scope waits for it. */
export const survivingShell = (
  name: string,
  source: string,
  argument: string,
): Effect.Effect<Child, WorkspaceError, Scope.Scope> =>
  Effect.acquireRelease(
    startChild(["/bin/sh", "-c", `exec > /dev/null 2>&1\n${source}`, name, argument], {
      cwd: "/",
      env: { PATH: process.env.PATH },
      takesInput: true,
    }),
    ({ endInput, exitCode }) => Effect.andThen(endInput, exitCode),
  );
