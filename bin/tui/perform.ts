import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { savePlan } from "../../src/harness/plan.ts";
import { failureText } from "../views/failure.ts";
import { paint } from "../views/screen.ts";
import { runSummary } from "../views/summary.ts";
import { openProject } from "../wiring/project.ts";
import { askQuestion } from "../wiring/question.ts";
import type { Request } from "../wiring/request.ts";
import { type FrontEnd, runTask, type TaskError } from "../wiring/task.ts";
import type { App } from "./App.ts";
import { showEvents } from "./events.ts";

const carryOut = Effect.fnUntraced(function* (
  app: App,
  { mode, prompt, flags }: Request,
): Effect.fn.Return<void, TaskError, Scope.Scope> {
  // Each request has a workspace of its own, so that nothing that it started outlives it.
  const project = yield* openProject(flags);
  const frontEnd: FrontEnd = {
    observe: showEvents(app),
    approver: { ask: (request) => (flags.yolo && !flags.approve ? Effect.succeed("yes") : app.ask(request)) },
  };
  if (mode === "run") {
    yield* runTask(project, prompt, flags, {
      ...frontEnd,
      onEnd: (ended) => Effect.sync(() => app.conclude(ended.outcome, runSummary(ended, paint))),
    });
    return;
  }
  const { reply, outcome, reason } = yield* askQuestion(project, { mode, prompt }, flags, frontEnd);
  if (outcome !== "satisfied") return app.warn(`${outcome}: ${reason}`);
  if (mode === "plan") app.log.add(paint("dim", `Saved the plan to ${yield* savePlan(project.workspace, reply)}.`));
}, Effect.scoped);

/** Hands a request to the pipeline that the command line uses. However that ends, the UI stays open. */
export const perform = (app: App, request: Request): Effect.Effect<void> =>
  carryOut(app, request).pipe(
    Effect.onInterrupt(() => Effect.sync(() => app.warn("Interrupted."))),
    Effect.catchCause((cause) =>
      Effect.sync(() => app.log.add(`${paint(["bold", "red"], "error")}: ${failureText(cause)}`)),
    ),
  );
