import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import { Engine, type EngineError, type EngineEvent, type OpenOptions } from "../../services/Engine.ts";
import { announce } from "../progress.ts";
import { type Budget, exhausted, type Spent, spend } from "./budget.ts";

export interface TurnRequest extends OpenOptions {
  readonly prompt: string;
  readonly model: string;
  readonly budget: Budget;
  readonly spent: Spent;
}

export interface Turn {
  readonly conversation: string | undefined;
  readonly spent: Spent;
  /** What the agent said after its last tool call. */
  readonly reply: string;
  readonly ranCommand: boolean;
}

const advance = (turn: Turn, event: EngineEvent): Turn => {
  const spent = spend(turn.spent, event);
  switch (event._tag) {
    case "Session":
      return { ...turn, conversation: event.id };
    case "Text":
      return { ...turn, reply: turn.reply ? `${turn.reply}\n${event.text}` : event.text };
    case "Step":
      return { ...turn, spent, reply: event.final ? turn.reply : "", ranCommand: turn.ranCommand || event.ranCommand };
    default:
      return spent === turn.spent ? turn : { ...turn, spent };
  }
};

/** Follows one turn of the engine, and stops it at the step that uses up the budget. */
export const takeTurn = Effect.fnUntraced(function* <E = never, R = never>(
  { prompt, model, budget, spent, ...options }: TurnRequest,
  onEvent: (event: EngineEvent, turn: Turn) => Effect.Effect<void, E, R> = () => Effect.void,
): Effect.fn.Return<Turn, EngineError | E, Engine | Scope.Scope | R> {
  const conversation = yield* (yield* Engine).open(options);
  let turn: Turn = { conversation: options.resume, spent, reply: "", ranCommand: false };
  yield* Stream.runForEachWhile(conversation.turn({ prompt, model }), (event) => {
    turn = advance(turn, event);
    const wouldGoOn = event._tag === "Usage" || (event._tag === "Step" && !event.final);
    return announce({ _tag: "Engine", event, mode: options.mode }).pipe(
      Effect.andThen(onEvent(event, turn)),
      Effect.as(!(wouldGoOn && exhausted(budget, turn.spent))),
    );
  });
  return turn;
}, Effect.scoped);
