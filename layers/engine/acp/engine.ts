import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Queue from "effect/Queue";
import * as Scope from "effect/Scope";
import * as Semaphore from "effect/Semaphore";
import * as Stream from "effect/Stream";
import { Approver } from "../../../services/Approver.ts";
import { EngineError, type EngineEvent, type EngineService } from "../../../services/Engine.ts";
import { Workspace, type WorkspaceError } from "../../../services/Workspace.ts";
import { buildAgentPrompt, REVIEW_SYSTEM_PROMPT } from "../../../src/prompts/agent.ts";
import { ASK_SYSTEM_PROMPT, PLAN_SYSTEM_PROMPT } from "../../../src/prompts/modes.ts";
import { type Agent, startAgent } from "./agent.ts";
import { guardOpenCodeSettings, isOpenCode, openCodeVariables } from "./openCode.ts";
import type { AcpOptions } from "./options.ts";
import { makeGate } from "./permissions.ts";
import { chooseModel, chooseReadOnly, openSession, type Session } from "./session.ts";
import { promptAgent } from "./turn.ts";

interface Warm {
  readonly agent: Agent;
  readonly sessions: Map<string, Session>;
  readonly stop: Effect.Effect<void>;
}

// The protocol has no system prompt that every agent takes, so this leads a conversation's first message.
const PREFACES = {
  run: buildAgentPrompt("build"),
  ask: ASK_SYSTEM_PROMPT,
  plan: PLAN_SYSTEM_PROMPT,
  review: REVIEW_SYSTEM_PROMPT,
};

const explained = Effect.mapError(
  ({ message }: WorkspaceError | EngineError) => new EngineError({ reason: "Failed", message }),
);

export const makeAcpEngine = Effect.fnUntraced(function* ({
  command,
  policy,
  approve = false,
}: AcpOptions): Effect.fn.Return<EngineService, never, Workspace | Approver | Scope.Scope> {
  const workspace = yield* Workspace;
  const gate = makeGate(workspace, policy, yield* Approver, approve);
  const lifetime = yield* Effect.scope;
  const start = Effect.gen(function* () {
    const variables = isOpenCode(command) ? yield* explained(openCodeVariables(workspace, { command, policy })) : {};
    return yield* startAgent(workspace, command, variables);
  });

  let warm: Warm | undefined;
  const warmed = Effect.gen(function* () {
    if (warm?.agent.isAlive()) return warm;
    yield* warm?.stop ?? Effect.void;
    const scope = yield* Scope.fork(lifetime);
    const close = Scope.close(scope, Exit.void);
    const agent = yield* Effect.onError(Scope.provide(start, scope), () => close);
    warm = { agent, sessions: new Map(), stop: close };
    return warm;
  }).pipe(Semaphore.makeUnsafe(1).withPermit);

  const open: EngineService["open"] = Effect.fnUntraced(function* ({ mode, resume }) {
    const cwd = mode === "review" ? yield* explained(workspace.scratch) : workspace.root;
    let id = mode === "review" ? undefined : resume;

    const play = Effect.fnUntraced(function* (
      prompt: string,
      model: string,
      emit: (events: ReadonlyArray<EngineEvent>) => Effect.Effect<void>,
    ): Effect.fn.Return<void, EngineError, Scope.Scope> {
      if (isOpenCode(command)) yield* explained(guardOpenCodeSettings(workspace));
      const { agent, sessions, stop } = yield* warmed;
      const isFirst = id === undefined;
      const known = id === undefined ? undefined : sessions.get(id);
      const session = known ?? (yield* openSession(agent, cwd, id));
      id = session.id;
      sessions.set(id, session);
      yield* emit([{ _tag: "Session", id }]);
      if (!(yield* chooseModel(agent, session, model)) && !known)
        yield* emit([
          {
            _tag: "Notice",
            level: "warn",
            message: `The agent offers no choice of model, so it uses its own and not ${model}.`,
          },
        ]);
      if (mode !== "run") yield* chooseReadOnly(agent, session);
      const { idleTimeoutSec } = policy.loop;
      yield* promptAgent(
        { agent, session, mode, gate, idleTimeoutSec, redact: workspace.redact, emit },
        isFirst ? `${PREFACES[mode]}\n\n${prompt}` : prompt,
      ).pipe(
        // An agent may ignore a cancellation, or leave its commands running, so it is ended too.
        Effect.onError(() => Effect.andThen(agent.cancel(session.id), stop)),
      );
    }, Effect.scoped);

    return {
      turn: ({ prompt, model }) =>
        Stream.callback<EngineEvent, EngineError>((queue) =>
          play(prompt, model, (events) => Effect.asVoid(Queue.offerAll(queue, events))).pipe(
            Queue.into(queue),
            Effect.forkScoped,
          ),
        ),
    };
  });

  return { name: "acp", counts: { steps: false, tokens: false, cost: false }, usesWorkspace: true, open };
});
