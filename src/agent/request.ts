import * as Duration from "effect/Duration";
import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Schedule from "effect/Schedule";
import * as Stream from "effect/Stream";
import { ModelError, type ModelReply, type ModelRequest, type ModelService } from "../../services/Model.ts";
import type { Emit } from "./calls.ts";

const RETRIES = 5;

const pauseBefore = (attempt: number, { retryAfterMs }: ModelError): number => retryAfterMs ?? 500 * 2 ** attempt;

/** Asks the model for one reply. Only a transient failure is tried again, and no sooner than the server says. */
export const requestReply = Effect.fn("mouser.model")(function* (
  model: ModelService,
  request: ModelRequest,
  emit: Emit,
): Effect.fn.Return<ModelReply, ModelError> {
  const once = Effect.gen(function* () {
    const last = yield* Stream.runLast(
      Stream.tap(model.stream(request), (event) => (event._tag === "TextDelta" ? emit(event) : Effect.void)),
    );
    if (Option.isSome(last) && last.value._tag === "Reply") return last.value;
    return yield* new ModelError({ reason: "Transient", message: "the model's reply was cut short" });
  });
  const backoff = Schedule.recurs(RETRIES).pipe(
    Schedule.setInputType<ModelError>(),
    Schedule.while(({ input }) => input.reason === "Transient"),
    Schedule.modifyDelay(({ attempt, input }) => Effect.succeed(pauseBefore(attempt - 1, input))),
    Schedule.tap(({ duration, input }) =>
      emit({
        _tag: "Notice",
        level: "warn",
        message: `${input.message} Trying again in ${Duration.toSeconds(duration)} s.`,
      }),
    ),
  );
  return yield* Effect.retry(once, backoff);
});
