import * as Effect from "effect/Effect";
import type { ApproverService } from "../../services/Approver.ts";

/** Answers where nobody can be asked: with no terminal, or for jobs that run side by side. */
export const unattended = ({ yolo }: { readonly yolo?: boolean | undefined }): ApproverService => ({
  ask: () => Effect.succeed(yolo ? "yes" : "no"),
});
