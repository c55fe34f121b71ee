import * as fs from "node:fs";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { type Session, SessionError, Sessions } from "../../services/Sessions.ts";
import { Workspace, type WorkspaceError, type WorkspaceFiles } from "../../services/Workspace.ts";
import { parseSessionLog } from "../../src/sessions/log.ts";
import { MERIS_SESSIONS, parseMerisSession } from "../../src/sessions/meris.ts";
import { toText } from "../../src/text/bytes.ts";
import { readText } from "../../src/workspace/reader.ts";
import { openAppendLog } from "../appendLog.ts";
import { takeLock } from "../lock.ts";
import { io, localFiles } from "../workspace/localFiles.ts";
import { sessionsFromStorage } from "./fromStorage.ts";

const toSessionError = (error: WorkspaceError | SessionError): SessionError =>
  error._tag === "SessionError"
    ? error
    : new SessionError({ reason: "Io", message: `cannot use the session store: ${error.message}` });
const explained = Effect.mapError(toSessionError);

/**
 * One JSON Lines file for each session, in `folder` on this machine. Sessions that Meris saved in the workspace are
 * found too. One of those is copied here when it is resumed, and its own file stays as it is.
 */
export const layerJsonlSessions = (folder: string): Layer.Layer<Sessions, never, Workspace> =>
  Layer.effect(
    Sessions,
    Effect.gen(function* () {
      const workspace = yield* Workspace;
      const own = localFiles(folder);
      const fileOf = (id: string): string => `${folder}/${id}.jsonl`;
      const merisFileOf = (id: string): string => `${MERIS_SESSIONS}/${id}.json`;

      const loadMeris = (id: string): Effect.Effect<Session | undefined, WorkspaceError | SessionError> =>
        Effect.flatMap(readText(workspace, merisFileOf(id)), (text) =>
          text === undefined ? Effect.undefined : Effect.fromResult(parseMerisSession(id, text)),
        );

      const datedIds = Effect.fnUntraced(function* (
        files: WorkspaceFiles,
        at: string,
        ending: string,
      ): Effect.fn.Return<ReadonlyArray<readonly [string, number]>, WorkspaceError> {
        const names = (yield* files.list(at)).filter((name) => name.endsWith(ending));
        const stats = yield* files.stat(names.map((name) => `${at}/${name}`));
        return names.map((name, index) => [name.slice(0, -ending.length), stats[index]?.modifiedMs ?? 0]);
      });

      return yield* sessionsFromStorage({
        acquire: Effect.fnUntraced(function* (id) {
          const message = (pid: string): string => `session ${id} is in use by process ${pid}`;
          yield* takeLock(
            `${folder}/locks/${id}`,
            (pid) => new SessionError({ reason: "InUse", message: message(pid) }),
          );
          const inherited = fs.existsSync(fileOf(id)) ? undefined : yield* loadMeris(id);
          if (inherited) {
            const lines = [inherited.header, ...inherited.entries].map((record) => `${JSON.stringify(record)}\n`);
            yield* own.writeFile(fileOf(id), lines.join(""));
            yield* io(() => fs.chmodSync(fileOf(id), 0o600));
          }
          const append = yield* openAppendLog(fileOf(id));
          return (record: unknown) => explained(append(record));
        }, explained),
        load: Effect.fnUntraced(function* (id) {
          const [[bytes], [stat]] = yield* Effect.all([own.readFiles([fileOf(id)]), own.stat([fileOf(id)])]);
          if (!bytes || !stat) return yield* loadMeris(id);
          return yield* Effect.fromResult(parseSessionLog(fileOf(id), toText(bytes), stat.modifiedMs));
        }, explained),
        ids: Effect.all([datedIds(own, folder, ".jsonl"), datedIds(workspace, MERIS_SESSIONS, ".json")]).pipe(
          Effect.map((lists) => [
            ...new Set(
              lists
                .flat()
                .sort(([, a], [, b]) => b - a)
                .map(([id]) => id),
            ),
          ]),
          explained,
        ),
        remove: (id) =>
          explained(Effect.andThen(own.remove([fileOf(id), `locks/${id}`]), workspace.remove([merisFileOf(id)]))),
      });
    }),
  );
