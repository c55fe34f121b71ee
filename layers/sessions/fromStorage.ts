import * as Clock from "effect/Clock";
import * as Duration from "effect/Duration";
import * as Effect from "effect/Effect";
import * as Random from "effect/Random";
import * as RcMap from "effect/RcMap";
import type * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import {
  type Session,
  type SessionEntry,
  SessionError,
  type SessionHeader,
  type SessionLog,
  type SessionsService,
} from "../../services/Sessions.ts";

export interface SessionStorage {
  /** Locks the log and opens it for appending. */
  readonly acquire: (
    id: string,
  ) => Effect.Effect<
    (record: SessionHeader | SessionEntry) => Effect.Effect<void, SessionError>,
    SessionError,
    Scope.Scope
  >;
  readonly load: (id: string) => Effect.Effect<Session | undefined, SessionError>;
  /** Most recently written first. */
  readonly ids: Effect.Effect<ReadonlyArray<string>, SessionError>;
  readonly remove: (id: string) => Effect.Effect<void, SessionError>;
}

const newId = Effect.map(Random.nextIntBetween(0, 2 ** 48 - 1), (value) => value.toString(16).padStart(12, "0"));

export const sessionsFromStorage = Effect.fnUntraced(function* (
  storage: SessionStorage,
): Effect.fn.Return<SessionsService, never, Scope.Scope> {
  const read = Effect.fnUntraced(function* (id: string): Effect.fn.Return<Session, SessionError> {
    const session = /^[\w-]+$/.test(id) ? yield* storage.load(id) : undefined;
    return (
      session ??
      (yield* new SessionError({
        reason: "NotFound",
        message: `this workspace has no session ${id}. See: mouser session list`,
      }))
    );
  });

  // A log stays open between the turns of a run, so that nobody else can slip in while the checks run.
  const logs = yield* RcMap.make({
    idleTimeToLive: Duration.hours(24),
    lookup: Effect.fnUntraced(function* (id: string): Effect.fn.Return<SessionLog, SessionError, Scope.Scope> {
      yield* read(id);
      const write = yield* storage.acquire(id);
      const session = yield* read(id);
      const entries = [...session.entries];
      return { ...session, entries, append: (entry) => Effect.map(write(entry), () => void entries.push(entry)) };
    }),
  });
  const open: SessionsService["open"] = (id) => Effect.tapError(RcMap.get(logs, id), () => RcMap.invalidate(logs, id));

  return {
    read,
    open,
    create: Effect.fnUntraced(function* (about) {
      const id = about.id ?? (yield* newId);
      const write = yield* storage.acquire(id);
      yield* write({ type: "session", version: 1, ...about, id, createdAt: yield* Clock.currentTimeMillis });
      return id;
    }, Effect.scoped),
    finish: (id, status) =>
      open(id).pipe(
        Effect.flatMap((log) => log.append({ type: "status", status })),
        Effect.scoped,
        Effect.ensuring(RcMap.invalidate(logs, id)),
      ),
    list: (limit) =>
      Stream.fromIterableEffect(storage.ids).pipe(
        Stream.rechunk(1),
        // One log that cannot be read must not hide the others.
        Stream.mapEffect((id) => Effect.orElseSucceed(storage.load(id), () => undefined)),
        Stream.filter((session): session is Session => session !== undefined && session.header.parent === undefined),
        Stream.take(limit),
        Stream.runCollect,
      ),
    remove: (id) =>
      Effect.scoped(
        Effect.all([read(id), RcMap.invalidate(logs, id), storage.acquire(id), storage.remove(id)], { discard: true }),
      ),
  };
});
