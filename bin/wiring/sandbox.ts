import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { sandboxed } from "../../layers/workspace/sandbox/index.ts";
import { DEFAULT_POLICY } from "../../services/Policy.ts";
import { WorkspaceError, type WorkspaceService } from "../../services/Workspace.ts";
import { isTrusted } from "../../src/harness/trust.ts";
import { readPolicy } from "../../src/policy/load.ts";
import { toText } from "../../src/text/bytes.ts";
import { capture } from "../../src/workspace/commands.ts";
import { folderReader, type TextReader } from "../../src/workspace/reader.ts";
import { locateRepository } from "../../src/workspace/repository.ts";

const commitReader =
  (workspace: WorkspaceService, commit: string): TextReader =>
  (paths) =>
    Effect.forEach(paths, (path) =>
      Effect.map(
        capture(workspace, ["git", "cat-file", "blob", "--end-of-options", `${commit}:${path}`]),
        ({ code, stdout }) => (code === 0 ? [[path, toText(stdout)] as const] : []),
      ),
    ).pipe(Effect.map((found) => new Map(found.flat())));

/** Confines a workspace as its policy says, or as that of `base` does, so that a change cannot open its own sandbox. */
export const openSandbox = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  base: string | undefined,
): Effect.fn.Return<WorkspaceService, WorkspaceError, Scope.Scope> {
  const { top, prefix } = yield* locateRepository(workspace);
  // A broken policy opens nothing, and is reported by whatever reads it next.
  const { sandbox } = yield* readPolicy(
    base ? commitReader(workspace, base) : folderReader(workspace, top),
    prefix,
  ).pipe(
    Effect.map(({ policy }) => policy),
    Effect.catchTag("PolicyError", () => Effect.succeed(DEFAULT_POLICY)),
  );
  const paths = [...sandbox.readable, ...sandbox.writable];
  if (paths.length > 0 && !(yield* isTrusted(workspace))) {
    const message = `the policy opens ${paths.join(", ")} to the sandbox. Run \`mouser trust\` if you agree.`;
    return yield* new WorkspaceError({ reason: "NotFound", message });
  }
  return yield* sandboxed(workspace, sandbox);
});
