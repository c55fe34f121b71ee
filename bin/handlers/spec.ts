import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { UsageError } from "../../services/UsageError.ts";
import type { WorkspaceError } from "../../services/Workspace.ts";
import { readHarnessFile } from "../../src/harness/files.ts";
import {
  buildSpecPrompt,
  initSpec,
  isFinishedSpec,
  readSpec,
  SPEC_PHASES,
  saveSpecPhase,
  specFile,
} from "../../src/harness/spec.ts";
import { printable } from "../../src/text/printable.ts";
import type { SpecInitFlags, SpecNextFlags } from "../commands/spec.ts";
import type { Ended } from "../exit.ts";
import type { WorkspaceFlags } from "../flags.ts";
import { printErr, printOut } from "../output.ts";
import { openProject } from "../wiring/project.ts";
import type { TaskError } from "../wiring/task.ts";
import { askInTerminal } from "./ask.ts";

const DRAFT_STEPS = 12;

export const specInit = Effect.fnUntraced(function* (
  flags: SpecInitFlags,
): Effect.fn.Return<void, WorkspaceError | UsageError, Scope.Scope> {
  if (flags.name.trim() === "") return yield* new UsageError({ message: "name the feature: mouser spec init NAME" });
  const created = yield* initSpec((yield* openProject(flags)).workspace, flags.name.trim());
  yield* printOut(
    [...created.map((path) => `created ${path}`), "Fill them in, or have each drafted with: mouser spec next"].join(
      "\n",
    ),
  );
}, Effect.scoped);

export const specStatus = Effect.fnUntraced(function* (
  flags: WorkspaceFlags,
): Effect.fn.Return<void, WorkspaceError, Scope.Scope> {
  const { feature = "none yet (mouser spec init NAME)", status } = yield* readSpec(
    (yield* openProject(flags)).workspace,
  );
  yield* printOut(
    [
      `Feature: ${printable(feature)}`,
      ...SPEC_PHASES.map((phase) => `  ${`${phase}.md`.padEnd(17)}${status[phase]}`),
    ].join("\n"),
  );
}, Effect.scoped);

export const specNext = Effect.fnUntraced(function* (
  flags: SpecNextFlags,
): Effect.fn.Return<void, TaskError | Ended, Scope.Scope> {
  const project = yield* openProject(flags);
  const { feature, next } = yield* readSpec(project.workspace);
  if (next === undefined)
    return yield* printErr('The spec is finished. Carry it out with: mouser run --from-spec "..."');
  if (feature === undefined)
    return yield* new UsageError({ message: "there is no spec yet. Start one with: mouser spec init NAME" });
  const prompt = buildSpecPrompt(
    feature,
    next,
    (yield* readHarnessFile(project.workspace, specFile(next))) ?? "",
    flags.note,
  );
  const draft = yield* askInTerminal(
    project,
    { mode: "plan", prompt },
    { ...flags, maxSteps: flags.maxSteps ?? DRAFT_STEPS },
  );
  const path = yield* saveSpecPhase(project.workspace, feature, next, draft);
  yield* printErr(
    `Saved ${path}.${isFinishedSpec(draft) ? "" : " It is still too short or has a (TBD), so it counts as pending."}`,
  );
}, Effect.scoped);
