import * as Effect from "effect/Effect";
import * as Queue from "effect/Queue";
import * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import { Approver } from "../../services/Approver.ts";
import { EngineError, type EngineEvent, type EngineService, type OpenOptions } from "../../services/Engine.ts";
import { Mcp } from "../../services/Mcp.ts";
import { Model, type ModelError } from "../../services/Model.ts";
import type { Policy } from "../../services/Policy.ts";
import { type SessionError, Sessions } from "../../services/Sessions.ts";
import { Web } from "../../services/Web.ts";
import { Workspace, type WorkspaceError } from "../../services/Workspace.ts";
import { loadSkills } from "../harness/skills.ts";
import { isTrusted } from "../harness/trust.ts";
import { plural } from "../text/words.ts";
import type { Emit } from "./calls.ts";
import { History } from "./history.ts";
import { makePermit } from "./permit.ts";
import { step } from "./step.ts";
import { buildSystemPrompt } from "./system.ts";
import { toolsFor } from "./tools/all.ts";
import { type ToolContext, ToolError } from "./tools/tool.ts";

export interface NativeOptions {
  readonly policy: Policy;
  /** Puts every edit and command to the `Approver`. */
  readonly approve?: boolean | undefined;
  /** The top of the repository, whose instruction files apply to a workspace below it too. */
  readonly top?: string | undefined;
}

export type NativeServices = Model | Workspace | Sessions | Approver | Mcp | Web;

type Failure = ModelError | SessionError | WorkspaceError;

const REASONS: Readonly<Record<string, EngineError["reason"]>> = {
  "ModelError Auth": "Auth",
  "ModelError Quota": "Auth",
  "ModelError ModelRoute": "ModelRoute",
  "ModelError Transient": "Transient",
  "SessionError NotFound": "UnknownSession",
};

const toEngineError = (error: Failure): EngineError =>
  new EngineError({ reason: REASONS[`${error._tag} ${error.reason}`] ?? "Failed", message: error.message });

const INTERRUPTED =
  "The run was interrupted before this call returned. It may or may not have taken effect: check before you repeat it.";

/** A stream of what an effect emits. Nothing runs until it is pulled, so a consumer can stop between two of them. */
const emitted = <E>(run: (emit: Emit) => Effect.Effect<void, E>): Stream.Stream<EngineEvent, E> =>
  Stream.callback((queue) =>
    Queue.into(
      run((event) => Effect.sync(() => void Queue.offerUnsafe(queue, event))),
      queue,
    ),
  );

/** Mouser's own agent. */
export const makeNativeEngine = Effect.fnUntraced(function* (
  options: NativeOptions,
): Effect.fn.Return<EngineService, never, NativeServices | Scope.Scope> {
  const { model, workspace, sessions, mcp, web } = yield* Effect.all({
    model: Model,
    workspace: Workspace,
    sessions: Sessions,
    mcp: Mcp,
    web: Web,
  });
  const { policy, top = workspace.root } = options;
  const permit = makePermit(policy, yield* Approver, options.approve ?? false);
  const servers = yield* Effect.cached(Scope.provide(mcp.connect(policy.mcpServers, policy), yield* Effect.scope));
  const hasCommands =
    Object.keys(policy.mcpServers).length + policy.hooks.preToolUse.length + policy.hooks.postToolUse.length > 0;

  const converse = Effect.fnUntraced(function* (
    { mode, task, resume }: OpenOptions,
    parent?: { readonly id: string; readonly trusted: boolean },
  ): Effect.fn.Return<
    (prompt: string, modelName: string) => Stream.Stream<EngineEvent, Failure>,
    Failure,
    Scope.Scope
  > {
    const id =
      resume ??
      (yield* sessions.create({
        task: workspace.redact(task),
        mode,
        parent: parent?.id ?? (mode === "review" ? "review" : undefined),
      }));
    // The caller ends its own session, with the run's outcome. Nobody else knows of these.
    if (parent || mode === "review") yield* Effect.addFinalizer(() => Effect.ignore(sessions.finish(id, "completed")));
    const log = yield* sessions.open(id);
    const history = new History(log);
    const trusted = mode === "run" || (mode !== "review" && (parent?.trusted ?? (yield* isTrusted(workspace))));
    const { connections, failures } = trusted ? yield* servers : { connections: [], failures: [] };
    const tools = toolsFor(
      mode,
      connections.flatMap((connection) => connection.tools),
    );
    const skills = mode === "review" ? [] : yield* loadSkills(workspace, top);
    const warnings = [
      ...failures.map(({ server, message }) => `MCP server ${server} is left out: ${message}`),
      ...(!trusted && mode !== "review" && hasCommands
        ? ["Hooks and MCP servers are left out until you run `mouser trust` in this folder."]
        : []),
    ].filter(() => !parent && history.messages.length === 0);

    const subagent =
      (emit: Emit, modelName: string): ToolContext["subagent"] =>
      (question, subMode, maxSteps) =>
        Stream.unwrap(
          Effect.map(converse({ mode: subMode, task: question }, { id, trusted }), (turn) => turn(question, modelName)),
        ).pipe(
          Stream.tap((event) =>
            event._tag === "Step" || event._tag === "Usage"
              ? emit({ _tag: "Usage", tokens: event.tokens })
              : Effect.void,
          ),
          (events) => subagentReply(events, maxSteps),
          Effect.mapError(({ message }) => new ToolError({ message: `The subagent failed: ${message}` })),
        );

    const begin = Effect.fnUntraced(function* (prompt: string, modelName: string): Effect.fn.Return<void, Failure> {
      for (const call of history.unanswered)
        yield* history.add({ role: "tool", callId: call.id, ok: false, text: INTERRUPTED });
      const system = history.mode === mode ? undefined : yield* buildSystemPrompt(workspace, top, mode, skills);
      yield* history.record({ type: "turn", mode, model: modelName, system });
      yield* history.add({ role: "user", text: workspace.redact(prompt) });
    });

    return (prompt, modelName) =>
      Stream.unwrap(
        Effect.gen(function* () {
          const background = yield* Effect.scope;
          const oneStep = emitted((emit) => {
            const context = {
              workspace,
              policy,
              trusted,
              background,
              web,
              skills,
              subagent: subagent(emit, modelName),
            };
            return step({ history, model, modelName, policy, task: log.header.task, tools, context, permit, emit });
          });
          yield* begin(prompt, modelName);
          return Stream.concat(
            Stream.fromArray<EngineEvent>([
              { _tag: "Session", id },
              ...warnings.splice(0).map((message) => ({ _tag: "Notice", level: "warn", message }) as const),
            ]),
            Stream.takeUntil(Stream.forever(oneStep), (event) => event._tag === "Step" && event.final),
          );
        }),
      );
  });

  return {
    name: "native",
    counts: { steps: true, tokens: true, cost: true },
    usesWorkspace: true,
    open: (open) =>
      Effect.mapBoth(converse(open), {
        onFailure: toEngineError,
        onSuccess: (turn) => ({
          turn: ({ prompt, model: name }) => Stream.mapError(turn(prompt, name), toEngineError),
        }),
      }),
  };
});

/** The last thing that a subagent said, within its steps. */
const subagentReply = Effect.fnUntraced(function* <E>(
  events: Stream.Stream<EngineEvent, E>,
  maxSteps: number,
): Effect.fn.Return<string, E> {
  let [reply, steps, finished] = ["", 0, false];
  yield* Stream.runForEachWhile(events, (event) => {
    if (event._tag === "Text") reply = event.text;
    if (event._tag === "Step") [steps, finished] = [steps + 1, event.final];
    return Effect.succeed(steps < maxSteps);
  });
  return finished
    ? reply
    : `${reply}\n[The subagent was stopped after ${plural(maxSteps, "step")}, before it had finished.]`.trim();
});
