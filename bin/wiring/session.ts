import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import type * as Scope from "effect/Scope";
import type { SessionError, SessionHeader, SessionStatus, SessionsService } from "../../services/Sessions.ts";
import type { Outcome } from "../../services/Trace.ts";
import { UsageError } from "../../services/UsageError.ts";
import type { WorkspaceError } from "../../services/Workspace.ts";
import type { RunState } from "../../src/loop/RunState.ts";
import type { Observer } from "../../src/progress.ts";
import { findRun, isResumable, isRunState, type StoredRun } from "../../src/runs/store.ts";
import { STATUS_BY_OUTCOME, summariseSession } from "../../src/sessions/log.ts";
import type { SessionChoice } from "./choice.ts";
import type { Project } from "./project.ts";

/** The run that a session left unfinished. Going on from any other baseline would forgive what it had done. */
export const unfinishedRun = Effect.fnUntraced(function* (
  { workspace }: Project,
  { id, session }: SessionChoice,
): Effect.fn.Return<StoredRun<RunState> | undefined, WorkspaceError | UsageError> {
  if (id === undefined) return undefined;
  const hasBegun = ({ record }: StoredRun<RunState>): boolean =>
    record.conversation === id && (record.conclusion?.outcome === "satisfied" || isResumable(record));
  const last = yield* findRun(workspace, (run): run is StoredRun<RunState> => isRunState(run) && hasBegun(run));
  if (last) return isResumable(last.record) ? last : undefined;
  const summary = session && summariseSession(session);
  if (summary?.model && summary.mode === "run" && summary.steps > 0 && summary.status !== "completed") {
    return yield* new UsageError({
      message: `the snapshots of session ${id} are gone (pruned, or deleted with its worktree), so its edits can no longer be judged. Start a new run.`,
    });
  }
  return undefined;
});

/** Ends the native session that a command used, however the command ends. */
export const trackSession = Effect.fnUntraced(function* (
  sessions: SessionsService,
  choice: SessionChoice,
  about: Pick<SessionHeader, "task" | "mode">,
): Effect.fn.Return<
  { readonly observe: Observer; readonly conclude: (outcome: Outcome) => void },
  SessionError,
  Scope.Scope
> {
  const isNative = choice.engine === "native";
  let { id } = choice;
  let status: SessionStatus | undefined;
  if (isNative && id && !choice.session) yield* sessions.create({ ...about, id });
  // Taken now, so that a session in use is refused before anything has run.
  if (isNative && id) yield* Effect.scoped(sessions.open(id));
  yield* Effect.addFinalizer((exit) =>
    isNative && id
      ? Effect.ignore(sessions.finish(id, status ?? (Exit.hasInterrupts(exit) ? "cancelled" : "error")))
      : Effect.void,
  );
  return {
    observe: (event) =>
      Effect.sync(() => {
        if (event._tag === "Engine" && event.event._tag === "Session" && event.mode !== "review") id = event.event.id;
      }),
    conclude: (outcome) => {
      status = STATUS_BY_OUTCOME[outcome];
    },
  };
});
