import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { summariseSession } from "../../src/sessions/log.ts";
import type { ResumeFlags } from "../commands/session.ts";
import type { Ended } from "../exit.ts";
import { printErr } from "../output.ts";
import { openProject, openSessions } from "../wiring/project.ts";
import type { TaskError } from "../wiring/task.ts";
import { ask, plan } from "./ask.ts";
import { runInTerminal } from "./run.ts";

export const resumeSession = Effect.fnUntraced(function* (
  flags: ResumeFlags,
): Effect.fn.Return<void, TaskError | Ended, Scope.Scope> {
  const project = yield* openProject(flags);
  const { id, task, mode, status, model } = summariseSession(yield* (yield* openSessions(project)).read(flags.id));
  if (status === "completed" && flags.task === "") {
    return yield* printErr(
      `Session ${id} is already complete. To go on in it, add a message: mouser session resume ${id} "..."`,
    );
  }
  const again = { ...flags, engine: "native", session: id, model: flags.model ?? model } as const;
  const prompt = flags.task || task;
  if (mode === "run") yield* runInTerminal(project, prompt, again);
  else if (mode === "plan") yield* plan({ ...again, task: prompt });
  else yield* ask({ ...again, task: prompt });
}, Effect.scoped);
