import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";

export interface ApprovalRequest {
  readonly tool: string;
  /** The diff or the command. */
  readonly preview: string;
  /** What an answer of `always` would cover from now on. */
  readonly scope: string;
}

export type Approval = "yes" | "no" | "always";

export interface ApproverService {
  readonly ask: (request: ApprovalRequest) => Effect.Effect<Approval>;
}

/** Answers for the user when the policy says `ask`. */
export class Approver extends Context.Service<Approver, ApproverService>()("mouser/Approver") {}
