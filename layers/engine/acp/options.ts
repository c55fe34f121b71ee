import type { Policy } from "../../../services/Policy.ts";

/** The name of whichever model the agent would choose by itself. */
export const AGENTS_OWN_MODEL = "default";

export interface AcpOptions {
  /** A command line that starts the agent in the workspace, such as `opencode acp`. */
  readonly command: string;
  readonly policy: Policy;
  /** Puts every edit and command that the agent asks about to the approver. */
  readonly approve?: boolean | undefined;
}
