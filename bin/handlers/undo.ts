import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { Probe, type ProbeError } from "../../services/Probe.ts";
import type { UsageError } from "../../services/UsageError.ts";
import type { WorkspaceError } from "../../services/Workspace.ts";
import { chooseRun, isRunState, type StoredRun } from "../../src/runs/store.ts";
import { undoRun } from "../../src/runs/undo.ts";
import { printable } from "../../src/text/printable.ts";
import type { UndoFlags } from "../commands/verdict.ts";
import { printOut } from "../output.ts";
import { fileLines } from "../views/summary.ts";
import { lockWorkspace, openProbe, openProject } from "../wiring/project.ts";

export const undo = Effect.fnUntraced(function* (
  flags: UndoFlags,
): Effect.fn.Return<void, WorkspaceError | ProbeError | UsageError, Scope.Scope> {
  const project = yield* openProject(flags);
  yield* lockWorkspace(project);
  const stored = yield* chooseRun(project.workspace, (_): _ is StoredRun => true, flags.run);
  const probe = yield* openProbe(project, { from: stored.id });
  const { restored, skipped } = yield* Effect.provideService(undoRun(stored, flags), Probe, probe);
  const what = `${isRunState(stored) ? "run" : "the undo"} ${stored.id}`;
  const moved = isRunState(stored) && stored.record.head !== null && stored.record.head !== probe.head;
  yield* printOut(
    [
      restored.length > 0
        ? `Undid ${what}. Another \`mouser undo\` takes that back.`
        : `There is nothing to undo of ${what}.`,
      ...fileLines(restored).map((line) => `  ${line}`),
      ...skipped.map((path) => `Left as it is, being too large to have been stored: ${printable(path)}`),
      ...(moved ? [`Commits and the index were left alone. Before the run, HEAD was ${stored.record.head}.`] : []),
    ].join("\n"),
  );
}, Effect.scoped);
