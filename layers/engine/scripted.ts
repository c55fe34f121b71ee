import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Stream from "effect/Stream";
import { Engine, type EngineError, type EngineEvent, type Mode } from "../../services/Engine.ts";
import { NO_TOKENS, type Tokens } from "../../services/Tokens.ts";

export interface ScriptedTurn {
  /** The agent's final reply. */
  readonly say?: string | undefined;
  /** What the agent does first, as one step with a tool call. */
  readonly act?: Effect.Effect<unknown, EngineError> | undefined;
  /** Whether that counts as running a command. It does by default. */
  readonly ranCommand?: boolean | undefined;
  /** What each step costs. */
  readonly tokens?: Partial<Tokens> | undefined;
}

export interface ScriptedPrompt {
  readonly prompt: string;
  readonly model: string;
  readonly mode: Mode;
  /** From 1, not counting reviews. */
  readonly turn: number;
}

/** A list gives a turn for each prompt, repeats its last, and rejects every review. A function decides for itself. */
export type EngineScript = ReadonlyArray<ScriptedTurn> | ((prompt: ScriptedPrompt) => ScriptedTurn);

/** An agent that does what a script says. */
export const layerScriptedEngine = (script: EngineScript): Layer.Layer<Engine> =>
  Layer.sync(Engine, () => {
    const conversations = new Set<string>();
    let turns = 0;
    const plan = (prompt: ScriptedPrompt): ScriptedTurn => {
      if (typeof script === "function") return script(prompt);
      return prompt.mode === "review"
        ? { say: "MOUSE_REVIEW: reject" }
        : (script[prompt.turn - 1] ?? script.at(-1) ?? {});
    };
    const play = (
      id: string,
      { say = "", act, ranCommand = true, ...turn }: ScriptedTurn,
    ): Stream.Stream<EngineEvent, EngineError> => {
      const tokens = { ...NO_TOKENS, ...turn.tokens };
      const acted: EngineEvent = { _tag: "Step", tokens, final: false, ranCommand };
      return Stream.succeed<EngineEvent>({ _tag: "Session", id }).pipe(
        Stream.concat(act ? Stream.fromEffect(Effect.as(act, acted)) : Stream.empty),
        Stream.concat(
          Stream.fromArray<EngineEvent>([
            { _tag: "Text", text: say },
            { _tag: "Step", tokens, final: true, ranCommand: false },
          ]),
        ),
      );
    };
    return {
      name: "scripted",
      counts: { steps: true, tokens: true, cost: true },
      usesWorkspace: true,
      open: ({ mode, resume }) =>
        Effect.sync(() => {
          const id = resume ?? `scripted-${conversations.size + 1}`;
          conversations.add(id);
          return {
            turn: ({ prompt, model }) =>
              Stream.suspend(() => play(id, plan({ prompt, model, mode, turn: mode === "review" ? turns : ++turns }))),
          };
        }),
    };
  });
