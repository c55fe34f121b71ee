import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { type Approval, type ApprovalRequest, Approver } from "../../services/Approver.ts";

/** Gives one answer to everything, or asks a function: `"no"` suits a run with nobody to ask, and `"yes"` is `--yolo`. */
export const layerApprover = (answer: Approval | ((request: ApprovalRequest) => Approval)): Layer.Layer<Approver> =>
  Layer.succeed(Approver, {
    ask: (request) => Effect.sync(() => (typeof answer === "string" ? answer : answer(request))),
  });
