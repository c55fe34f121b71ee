import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { SessionEntry, SessionError, SessionsService } from "../../services/Sessions.ts";
import type { WorkspaceError } from "../../services/Workspace.ts";
import { formatTime } from "../../src/report/format.ts";
import { type SessionSummary, summariseSession } from "../../src/sessions/log.ts";
import { oneLine } from "../../src/text/clip.ts";
import { printable } from "../../src/text/printable.ts";
import { plural } from "../../src/text/words.ts";
import type { OneSessionFlags } from "../commands/session.ts";
import type { WorkspaceFlags } from "../flags.ts";
import { printErr, printOut } from "../output.ts";
import { openProject, openSessions } from "../wiring/project.ts";

type Failure = WorkspaceError | SessionError;

const sessionsOf = (flags: WorkspaceFlags): Effect.Effect<SessionsService, WorkspaceError, Scope.Scope> =>
  Effect.flatMap(openProject(flags), openSessions);

const row = ({ id, mode, status, steps, updatedAt, task }: SessionSummary): string =>
  [
    id.padEnd(12),
    formatTime(updatedAt),
    mode.padEnd(4),
    status.padEnd(10),
    plural(steps, "step").padStart(9),
    oneLine(printable(task), 60),
  ].join("  ");

export const listSessions = Effect.fnUntraced(function* (
  flags: WorkspaceFlags,
): Effect.fn.Return<void, Failure, Scope.Scope> {
  const sessions = yield* (yield* sessionsOf(flags)).list(20);
  yield* sessions.length > 0
    ? printOut(sessions.map(summariseSession).map(row).join("\n"))
    : printErr("This workspace has no sessions.");
}, Effect.scoped);

const transcript = (entry: SessionEntry): ReadonlyArray<string> => {
  if (entry.type === "compaction") return [`[compaction]\n${entry.text}`];
  if (entry.type !== "message") return [];
  const { message } = entry;
  const calls = message.role === "assistant" ? message.calls.map((call) => `${call.name} ${call.arguments}`) : [];
  return [[`[${message.role}]`, message.text, ...calls].filter(Boolean).join("\n")];
};

export const showSession = Effect.fnUntraced(function* (
  flags: OneSessionFlags,
): Effect.fn.Return<void, Failure, Scope.Scope> {
  const session = yield* (yield* sessionsOf(flags)).read(flags.id);
  yield* printOut(printable([row(summariseSession(session)), ...session.entries.flatMap(transcript)].join("\n\n")));
}, Effect.scoped);

export const deleteSession = Effect.fnUntraced(function* (
  flags: OneSessionFlags,
): Effect.fn.Return<void, Failure, Scope.Scope> {
  yield* (yield* sessionsOf(flags)).remove(flags.id);
  yield* printErr(`Deleted session ${flags.id}.`);
}, Effect.scoped);
