import * as Cause from "effect/Cause";
import * as CliError from "effect/cli/CliError";
import * as Data from "effect/Data";
import * as Exit from "effect/Exit";
import * as Option from "effect/Option";
import type { EngineError } from "../services/Engine.ts";
import type { PolicyError } from "../services/Policy.ts";
import type { ProbeError } from "../services/Probe.ts";
import type { SessionError } from "../services/Sessions.ts";
import type { Outcome, TraceError } from "../services/Trace.ts";
import type { UsageError } from "../services/UsageError.ts";
import type { WorkspaceError } from "../services/Workspace.ts";
import type { Verification } from "../src/verdict/verify.ts";

/** How a run or a verification can end. */
export type Ending = Outcome | Verification["outcome"];

/** Ends the command with an exit code, once it has printed all that it has to say. */
export class Ended extends Data.TaggedError("Ended")<{ readonly ending: Ending | "error" | "usage" }> {}

export type CommandError =
  | Ended
  | CliError.CliError
  | UsageError
  | PolicyError
  | WorkspaceError
  | EngineError
  | ProbeError
  | TraceError
  | SessionError;

const EXIT_CODES: Readonly<Record<Ended["ending"], number>> = {
  satisfied: 0,
  error: 1,
  usage: 2,
  failing: 3,
  stalled: 3,
  wall_clock: 3,
  step_budget: 3,
  token_budget: 3,
  cost_budget: 3,
  blocked: 4,
  aborted: 130,
};

const endingOf = (error: CommandError): Ended["ending"] => {
  if (CliError.isCliError(error)) return error._tag === "ShowHelp" && error.errors.length === 0 ? "satisfied" : "usage";
  switch (error._tag) {
    case "Ended":
      return error.ending;
    case "UsageError":
    case "PolicyError":
      return "usage";
    case "TraceError":
    case "SessionError":
      return "error";
    case "ProbeError":
      return error.reason === "UnknownRevision" ? "usage" : "error";
    case "EngineError":
    case "WorkspaceError":
      return error.reason === "NotFound" ? "usage" : "error";
  }
};

export const exitCodeOf = (exit: Exit.Exit<unknown, CommandError>): number => {
  if (Exit.isSuccess(exit)) return EXIT_CODES.satisfied;
  if (Cause.hasInterrupts(exit.cause)) return EXIT_CODES.aborted;
  return EXIT_CODES[
    Option.match(Cause.findErrorOption(exit.cause), { onNone: () => "error" as const, onSome: endingOf })
  ];
};
