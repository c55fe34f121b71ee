import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { io } from "../../layers/workspace/localFiles.ts";
import type { WorkspaceError } from "../../services/Workspace.ts";
import { type Initialised, initHarness, initPolicy } from "../../src/harness/init.ts";
import { setTrusted } from "../../src/harness/trust.ts";
import { printable } from "../../src/text/printable.ts";
import type { InitHarnessFlags, TrustFlags } from "../commands/setup.ts";
import type { WorkspaceFlags } from "../flags.ts";
import { printOut } from "../output.ts";
import { openProject } from "../wiring/project.ts";

const announceFiles = (files: ReadonlyArray<Initialised>): Effect.Effect<void> =>
  printOut(files.map(({ path, created }) => (created ? `created ${path}` : `kept ${path}, which exists`)).join("\n"));

export const init = Effect.fnUntraced(function* (
  flags: WorkspaceFlags,
): Effect.fn.Return<void, WorkspaceError, Scope.Scope> {
  yield* announceFiles([yield* initPolicy((yield* openProject(flags)).workspace)]);
}, Effect.scoped);

export const initAll = Effect.fnUntraced(function* ({
  folder = ".",
  workspace = ".",
}: InitHarnessFlags): Effect.fn.Return<void, WorkspaceError, Scope.Scope> {
  const root = resolve(workspace, folder);
  yield* io(() => mkdirSync(root, { recursive: true }));
  yield* announceFiles(yield* initHarness((yield* openProject({ workspace: root })).workspace));
}, Effect.scoped);

export const trust = Effect.fnUntraced(function* (
  flags: TrustFlags,
): Effect.fn.Return<void, WorkspaceError, Scope.Scope> {
  const { workspace } = yield* openProject(flags);
  yield* setTrusted(workspace, !flags.revoke);
  yield* printOut(`${printable(workspace.root)} is ${flags.revoke ? "not " : ""}trusted.`);
}, Effect.scoped);
