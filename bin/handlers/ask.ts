import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { UsageError } from "../../services/UsageError.ts";
import { savePlan } from "../../src/harness/plan.ts";
import type { ConverseOptions } from "../../src/loop/converse.ts";
import { printable } from "../../src/text/printable.ts";
import type { AskFlags, PlanFlags } from "../commands/agent.ts";
import { Ended } from "../exit.ts";
import { printErr, printOut } from "../output.ts";
import { openTerminal } from "../views/terminal.ts";
import { openProject, type Project } from "../wiring/project.ts";
import { askQuestion } from "../wiring/question.ts";
import { taskFrom } from "../wiring/settings.ts";
import type { TaskError } from "../wiring/task.ts";

/** Prints the answer and returns it, or ends the command if there is none. */
export const askInTerminal = Effect.fnUntraced(function* (
  project: Project,
  question: Pick<ConverseOptions, "mode" | "prompt">,
  flags: AskFlags,
): Effect.fn.Return<string, TaskError | Ended, Scope.Scope> {
  if (question.prompt === "")
    return yield* new UsageError({
      message: `nothing was asked. Try: mouser ${question.mode} "..." --model provider/model`,
    });
  const terminal = yield* openTerminal(flags);
  const { reply, outcome, reason } = yield* Effect.tapError(
    askQuestion(project, question, flags, terminal),
    terminal.reportFailure,
  );
  terminal.screen.status(undefined);
  if (outcome !== "satisfied")
    return yield* Effect.andThen(printErr(`mouser: ${outcome}: ${reason}`), new Ended({ ending: outcome }));
  if (flags.format !== "json") yield* printOut(printable(reply).trim());
  return reply;
}, Effect.scoped);

export const ask = Effect.fnUntraced(function* (
  flags: AskFlags,
): Effect.fn.Return<void, TaskError | Ended, Scope.Scope> {
  yield* askInTerminal(yield* openProject(flags), { mode: "ask", prompt: yield* taskFrom(flags) }, flags);
}, Effect.scoped);

export const plan = Effect.fnUntraced(function* (
  flags: PlanFlags,
): Effect.fn.Return<void, TaskError | Ended, Scope.Scope> {
  const project = yield* openProject(flags);
  const reply = yield* askInTerminal(project, { mode: "plan", prompt: yield* taskFrom(flags) }, flags);
  if (!flags.noSave) yield* printErr(`Saved the plan to ${yield* savePlan(project.workspace, reply, flags.out)}.`);
}, Effect.scoped);
