import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { ModelError, type ModelService } from "../../services/Model.ts";
import { type Tokens, totalTokens } from "../../services/Tokens.ts";

/** A limit on cost or tokens must not lapse in silence because a server reports neither. */
export const requireUsage = (
  model: ModelService,
  needs: { readonly cost: boolean; readonly tokens: boolean },
): ModelService => {
  const problemWith = (tokens: Tokens, name: string): string | undefined => {
    if (needs.tokens && totalTokens(tokens) === 0)
      return `--max-tokens cannot hold, as the server reports no usage for ${name}.`;
    return needs.cost && tokens.cost === 0
      ? `--max-cost cannot hold, as the server reports no cost for ${name}. Give its price under modelFacts in the policy, or use --max-tokens.`
      : undefined;
  };
  return {
    ...model,
    stream: (request) =>
      Stream.tap(model.stream(request), (event) => {
        const message = event._tag === "Reply" && problemWith(event.tokens, request.model);
        return message ? new ModelError({ reason: "Rejected", message }) : Effect.void;
      }),
  };
};
