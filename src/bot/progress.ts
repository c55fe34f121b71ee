import type * as Effect from "effect/Effect";
import { BotProgress } from "../../services/BotProgress.ts";

export const tellProgress = (status: string): Effect.Effect<void> => BotProgress.use((tell) => tell(status));

export const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)}s`;
