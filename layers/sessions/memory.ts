import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { type Session, Sessions } from "../../services/Sessions.ts";
import { sessionsFromStorage } from "./fromStorage.ts";

/** Keeps sessions in the given map. */
export const layerMemorySessions = (sessions: Map<string, Session> = new Map()): Layer.Layer<Sessions> =>
  Layer.effect(
    Sessions,
    sessionsFromStorage({
      acquire: (id) =>
        Effect.succeed((record) =>
          Effect.map(Clock.currentTimeMillis, (updatedAt) => {
            const known = sessions.get(id);
            sessions.delete(id);
            if (record.type === "session") sessions.set(id, { header: record, entries: [], updatedAt });
            else if (known) sessions.set(id, { ...known, entries: [...known.entries, record], updatedAt });
          }),
        ),
      load: (id) => Effect.sync(() => sessions.get(id)),
      ids: Effect.sync(() => [...sessions.keys()].reverse()),
      remove: (id) => Effect.sync(() => void sessions.delete(id)),
    }),
  );
