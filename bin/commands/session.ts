import * as Argument from "effect/cli/Argument";
import * as Command from "effect/cli/Command";
import { agentFlags, lazily, loopFlags, type Parsed, verdictFlags, wordsArgument, workspaceFlags } from "../flags.ts";

const handlers = (): Promise<typeof import("../handlers/session.ts")> => import("../handlers/session.ts");

const one = { id: Argument.String("id").pipe(Argument.withDescription("The session")), ...workspaceFlags };
export type OneSessionFlags = Parsed<typeof one>;

const resumeConfig = {
  ...one,
  task: wordsArgument("message", "Something to add to the task"),
  ...agentFlags,
  ...loopFlags,
  allowFailing: verdictFlags.allowFailing,
  allowTestEdits: verdictFlags.allowTestEdits,
};
export type ResumeFlags = Parsed<typeof resumeConfig>;

export const sessionCommand = Command.make("session").pipe(
  Command.withDescription("The native engine's saved conversations"),
  Command.withSubcommands([
    Command.make(
      "list",
      workspaceFlags,
      lazily(async () => (await handlers()).listSessions),
    ).pipe(Command.withDescription("List the latest 20")),
    Command.make(
      "show",
      one,
      lazily(async () => (await handlers()).showSession),
    ).pipe(Command.withDescription("Print a session's messages")),
    Command.make(
      "resume",
      resumeConfig,
      lazily(async () => (await import("../handlers/resume.ts")).resumeSession),
    ).pipe(Command.withDescription("Go on where a session stopped, against the same first snapshot and checks")),
    Command.make(
      "delete",
      one,
      lazily(async () => (await handlers()).deleteSession),
    ).pipe(Command.withDescription("Delete a session")),
  ]),
);
