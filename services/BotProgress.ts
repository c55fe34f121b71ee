import * as Context from "effect/Context";
import * as Effect from "effect/Effect";

/** Hears what a long bot operation is doing now. Nobody listens by default. */
export const BotProgress = Context.Reference<(status: string) => Effect.Effect<void>>("mouser/BotProgress", {
  defaultValue: () => () => Effect.void,
});
