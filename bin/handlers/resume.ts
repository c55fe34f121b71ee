import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { summariseSession } from "../../src/sessions/log.ts";
import type { ResumeFlags } from "../commands/session.ts";
import type { Ended } from "../exit.ts";
import { printErr } from "../output.ts";
import { openProject, openSessions } from "../wiring/project.ts";
import { resumption } from "../wiring/request.ts";
import type { TaskError } from "../wiring/task.ts";
import { ask, plan } from "./ask.ts";
import { runInTerminal } from "./run.ts";

export const resumeSession = Effect.fnUntraced(function* (
  flags: ResumeFlags,
): Effect.fn.Return<void, TaskError | Ended, Scope.Scope> {
  const project = yield* openProject(flags);
  const session = summariseSession(yield* (yield* openSessions(project)).read(flags.id));
  const request = resumption(session, flags.task, flags);
  if (request === undefined) {
    return yield* printErr(
      `Session ${session.id} is already complete. To go on in it, add a message: mouser session resume ${session.id} "..."`,
    );
  }
  if (request.mode === "run") yield* runInTerminal(project, request.prompt, request.flags);
  else yield* (request.mode === "plan" ? plan : ask)({ ...request.flags, task: request.prompt });
}, Effect.scoped);
