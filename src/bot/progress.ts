import type * as Effect from "effect/Effect";
import { BotProgress } from "../../services/BotProgress.ts";

export const tellProgress = (status: string): Effect.Effect<void> => BotProgress.use((tell) => tell(status));

export const seconds = (ms: number): string => {
  const tenths = Math.round(ms / 100);
  return `${Math.trunc(tenths / 10)}.${Math.abs(tenths % 10)}s`;
};
