import * as Command from "effect/cli/Command";
import * as Flag from "effect/cli/Flag";
import {
  formatFlag,
  lazily,
  optionalArgument,
  type Parsed,
  switchFlag,
  textFlag,
  verdictFlags,
  workspaceFlags,
} from "../flags.ts";

const verifyConfig = {
  base: Flag.String("base").pipe(
    Flag.withMetavar("REF"),
    Flag.withDescription("The commit to judge against"),
    Flag.withDefault("HEAD"),
  ),
  ...workspaceFlags,
  format: formatFlag,
  json: switchFlag("json", "The same as --format json"),
  ...verdictFlags,
};
export type VerifyFlags = Parsed<typeof verifyConfig>;

export const verifyCommand = Command.make(
  "verify",
  verifyConfig,
  lazily(async () => (await import("../handlers/verify.ts")).verifyTree),
).pipe(Command.withDescription("Judge the working tree against a commit, with no model"));

const run = optionalArgument("run", "A run's id or the start of it (default: the latest)");

const undoConfig = {
  run,
  ...workspaceFlags,
  force: switchFlag("force", "Overwrite files that were edited after the run"),
};
export type UndoFlags = Parsed<typeof undoConfig>;

export const undoCommand = Command.make(
  "undo",
  undoConfig,
  lazily(async () => (await import("../handlers/undo.ts")).undo),
).pipe(Command.withDescription("Put back the files that a run changed"));

const reportConfig = { run, ...workspaceFlags, html: textFlag("html", "FILE", "Write one self-contained page") };
export type ReportFlags = Parsed<typeof reportConfig>;

export const reportCommand = Command.make(
  "report",
  reportConfig,
  lazily(async () => (await import("../handlers/report.ts")).report),
).pipe(Command.withDescription("Print a run's evidence as Markdown"));
