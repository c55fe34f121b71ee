import * as Effect from "effect/Effect";
import * as FiberHandle from "effect/FiberHandle";
import * as Queue from "effect/Queue";
import type * as Scope from "effect/Scope";
import { UsageError } from "../../services/UsageError.ts";
import type { WorkspaceError } from "../../services/Workspace.ts";
import { summariseSession } from "../../src/sessions/log.ts";
import type { TuiFlags } from "../commands/tui.ts";
import { printOut } from "../output.ts";
import { areLive } from "../tty.ts";
import { chooseEngine } from "../wiring/choice.ts";
import { openProject, openSessions } from "../wiring/project.ts";
import { modelFrom } from "../wiring/settings.ts";
import { App, type Intent } from "./App.ts";
import { perform } from "./perform.ts";
import { SESSIONS_SHOWN } from "./SessionList.ts";
import { makeScreen, takeTerminal } from "./terminal.ts";

const FRAME = "100 millis";

export const tui = Effect.fnUntraced(function* (
  flags: TuiFlags,
): Effect.fn.Return<void, UsageError | WorkspaceError, Scope.Scope> {
  if (!areLive(process.stdin, process.stdout))
    return yield* new UsageError({ message: 'the terminal UI needs a terminal. Without one, use: mouser run "..."' });
  yield* chooseEngine(flags);
  const project = yield* openProject(flags);
  const sessions = yield* openSessions(project);
  const model = yield* Effect.orElseSucceed(modelFrom(flags.model, project), () => undefined);

  const intents = yield* Queue.unbounded<Intent>();
  const send = (intent: Intent): void => void Queue.offerUnsafe(intents, intent);
  const screen = makeScreen();
  const app = new App(screen, { flags, model, root: project.workspace.root, send });
  const reload = Effect.match(sessions.list(SESSIONS_SHOWN), {
    onSuccess: (list) => app.showSessions(list.map(summariseSession)),
    onFailure: ({ message }) => app.warn(message),
  });
  yield* reload;

  // Finalizers run last to first: the work stops, the terminal is given back, and then the verdict is left on it.
  yield* Effect.addFinalizer(() => (app.lastSummary ? printOut(app.lastSummary) : Effect.void));
  yield* takeTerminal(screen, () => send({ _tag: "Quit" }));
  const work = yield* FiberHandle.make();
  const animate = Effect.forever(
    Effect.delay(
      Effect.sync(() => screen.requestRender()),
      FRAME,
    ),
  );
  const settle = Effect.andThen(
    reload,
    Effect.sync(() => app.settle()),
  );

  while (true) {
    const intent = yield* Queue.take(intents);
    if (intent._tag === "Quit") return;
    if (intent._tag === "Reload") yield* reload;
    if (intent._tag === "Interrupt") yield* Effect.forkScoped(FiberHandle.clear(work));
    if (intent._tag === "Start")
      yield* FiberHandle.run(work, Effect.ensuring(Effect.raceFirst(perform(app, intent.request), animate), settle));
  }
}, Effect.scoped);
