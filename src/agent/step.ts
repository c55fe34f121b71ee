import * as Effect from "effect/Effect";
import type { ModelError } from "../../services/Model.ts";
import type { SessionError } from "../../services/Sessions.ts";
import { totalTokens } from "../../services/Tokens.ts";
import { answerCalls, type CallEnvironment } from "./calls.ts";
import { type CompactionSettings, compact, compactIfFull } from "./compaction.ts";
import type { History } from "./history.ts";
import { requestReply } from "./request.ts";

export interface StepEnvironment extends CallEnvironment, CompactionSettings {
  readonly history: History;
}

/** One model request, and the calls that it asks for. Each message is stored before anything acts on it. */
export const step = Effect.fnUntraced(function* (
  environment: StepEnvironment,
): Effect.fn.Return<void, ModelError | SessionError> {
  const { history, model, modelName, tools, emit } = environment;
  const request = Effect.suspend(() =>
    requestReply(
      model,
      { model: modelName, system: history.system ?? "", messages: [...history.messages], tools },
      emit,
    ),
  );

  yield* compactIfFull(history, environment);
  yield* emit({ _tag: "StepStart" });
  // The window was smaller than was thought. A second overflow is an error, so this cannot loop.
  const { message, tokens } = yield* Effect.catchIf(
    request,
    ({ reason }) => reason === "ContextOverflow" && history.messages.length > 1,
    () => Effect.andThen(compact(history, environment, history.tokens / 2), request),
  );
  yield* history.add(message);
  history.calibrate(totalTokens(tokens));
  if (message.text) yield* emit({ _tag: "Text", text: message.text });

  yield* answerCalls(environment, message.calls, history.isRepeating, history.add);
  const ranCommand = message.calls.some(({ name }) =>
    tools.some((tool) => tool.name === name && tool.effect === "commands"),
  );
  yield* emit({ _tag: "Step", tokens, final: message.calls.length === 0, ranCommand });
});
