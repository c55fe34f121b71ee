import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { WorkspaceError } from "../../services/Workspace.ts";
import { io } from "../workspace/localFiles.ts";
import { survivingShell } from "../workspace/survivingShell.ts";

// Some package managers leave folders that cannot be written to. A dying command may still add a file.
const DELETE_AT_EOF = `read -r _; rm -rf "$1" || { sleep 1; chmod -R u+w "$1"; rm -rf "$1"; }`;

/** A new private folder. A small shell deletes it when the scope closes or Mouser dies, even by `kill -9`. */
export const mortalFolder: Effect.Effect<string, WorkspaceError, Scope.Scope> = io(() =>
  fs.realpathSync.native(fs.mkdtempSync(`${tmpdir()}/mouser-clone-`)),
).pipe(
  Effect.tap((folder) => survivingShell("mouser-janitor", DELETE_AT_EOF, folder)),
  Effect.uninterruptible,
);
