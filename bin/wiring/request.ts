import type { Mode } from "../../services/Engine.ts";
import type { SessionSummary } from "../../src/sessions/log.ts";
import type { RunFlags } from "../commands/agent.ts";

/** One piece of work for the agent. */
export interface Request {
  readonly mode: Exclude<Mode, "review">;
  readonly prompt: string;
  readonly flags: RunFlags;
}

/** The request that goes on with a session. There is none for a complete session without a new message. */
export const resumption = (
  { id, task, mode, status, model }: SessionSummary,
  message: string,
  flags: RunFlags,
): Request | undefined =>
  status === "completed" && message === ""
    ? undefined
    : {
        mode: mode === "review" ? "ask" : mode,
        prompt: message || task,
        flags: { ...flags, engine: "native", session: id, model: flags.model ?? model },
      };
