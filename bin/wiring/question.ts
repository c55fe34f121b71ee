import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { Engine } from "../../services/Engine.ts";
import { UsageError } from "../../services/UsageError.ts";
import { isTrusted } from "../../src/harness/trust.ts";
import { budgetOf } from "../../src/loop/budget.ts";
import { type Answer, type ConverseOptions, converse } from "../../src/loop/converse.ts";
import { readPolicy } from "../../src/policy/load.ts";
import { Progress } from "../../src/progress.ts";
import { summariseSession } from "../../src/sessions/log.ts";
import { folderReader } from "../../src/workspace/reader.ts";
import { locateRepository } from "../../src/workspace/repository.ts";
import type { AskFlags } from "../commands/agent.ts";
import { chooseSession, fallbackModel } from "./choice.ts";
import { openEngine } from "./engine.ts";
import { openSessions, type Project } from "./project.ts";
import { trackSession } from "./session.ts";
import { budgetFrom, modelFrom } from "./settings.ts";
import type { FrontEnd, TaskError } from "./task.ts";

/** Wires the layers that the flags ask for, and takes one read-only turn. */
export const askQuestion = Effect.fnUntraced(function* (
  project: Project,
  { mode, prompt }: Pick<ConverseOptions, "mode" | "prompt">,
  flags: AskFlags,
  { observe, approver }: FrontEnd,
): Effect.fn.Return<Answer, TaskError, Scope.Scope> {
  const { workspace } = project;
  const sessions = yield* openSessions(project);
  const choice = yield* chooseSession(flags, sessions);
  const model = yield* modelFrom(
    flags.model ?? (choice.session && summariseSession(choice.session).model) ?? fallbackModel(choice.engine),
    project,
  );
  const { top, prefix } = yield* locateRepository(workspace);
  const { policy } = yield* readPolicy(folderReader(workspace, top), prefix);
  // An outside agent loads a repository's plugins and MCP servers, whatever the mode.
  if (choice.engine !== "native" && !(yield* isTrusted(workspace))) {
    return yield* new UsageError({
      message: `${choice.engine === "acp" ? "The agent" : "OpenCode"} starts what a repository's settings name. Run \`mouser trust\` first, or use the native engine for ${mode}.`,
    });
  }
  const budget = budgetOf(policy, yield* budgetFrom(flags));
  // An ACP agent can be refused only what it asks about.
  const asking = { ...flags, approve: choice.engine === "acp" };
  const { engine } = yield* openEngine({
    name: choice.engine,
    project,
    sessions,
    policy,
    top,
    model,
    flags: asking,
    approver,
    observe,
  });
  const session = yield* trackSession(sessions, choice, { task: workspace.redact(prompt), mode });
  const answer = yield* converse({ mode, prompt, model, budget, sessionId: choice.id }).pipe(
    Effect.provideService(Engine, engine),
    Effect.provideService(Progress, (event) => Effect.andThen(session.observe(event), observe(event))),
  );
  session.conclude(answer.outcome);
  return answer;
}, Effect.scoped);
