import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Schema from "effect/Schema";
import * as Str from "effect/String";
import { UsageError } from "../../services/UsageError.ts";
import type { WorkspaceError, WorkspaceService } from "../../services/Workspace.ts";
import { folderOf } from "../text/paths.ts";
import { harnessHome, readHarnessFile } from "./files.ts";

export const SPEC_PHASES = ["requirements", "design", "tasks"] as const;
export type SpecPhase = (typeof SPEC_PHASES)[number];

export type SpecStatus = Readonly<Record<SpecPhase, "missing" | "pending" | "done">>;

export const specFile = (phase: SpecPhase): string => `spec/${phase}.md`;
const STATE_FILE = "spec/state.json";

const SECTIONS: Readonly<Record<SpecPhase, ReadonlyArray<string>>> = {
  requirements: ["User story", "Acceptance criteria, in EARS form (WHEN ... THE SYSTEM SHALL ...)", "Out of scope"],
  design: ["Overview", "Components", "Data flow", "Risks"],
  tasks: ["Checklist, as `- [ ] ` lines", "Verification"],
};

const decodeState = Schema.decodeUnknownOption(Schema.fromJsonString(Schema.Struct({ feature: Schema.String })));

export const isFinishedSpec = (text: string): boolean => text.trim().length >= 100 && !text.includes("(TBD)");

export interface Spec {
  readonly feature: string | undefined;
  readonly status: SpecStatus;
  /** The first phase that is unfinished. */
  readonly next: SpecPhase | undefined;
}

export const readSpec = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
): Effect.fn.Return<Spec, WorkspaceError> {
  const statusOf = (phase: SpecPhase): Effect.Effect<SpecStatus[SpecPhase], WorkspaceError> =>
    Effect.map(readHarnessFile(workspace, specFile(phase)), (text) =>
      text === undefined ? "missing" : isFinishedSpec(text) ? "done" : "pending",
    );
  const status = yield* Effect.all({
    requirements: statusOf("requirements"),
    design: statusOf("design"),
    tasks: statusOf("tasks"),
  });
  const state = decodeState(yield* readHarnessFile(workspace, STATE_FILE));
  return {
    feature: Option.getOrUndefined(state)?.feature,
    status,
    next: SPEC_PHASES.find((phase) => status[phase] !== "done"),
  };
});

const saveState = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  feature: string,
): Effect.fn.Return<void, WorkspaceError> {
  const { status, next = "done" } = yield* readSpec(workspace);
  const state = { feature, phase: next, completed: SPEC_PHASES.filter((phase) => status[phase] === "done") };
  yield* workspace.writeFile(yield* harnessHome(workspace, STATE_FILE), `${JSON.stringify(state, null, 2)}\n`);
});

/** Writes an outline for each phase that has no file yet, and returns their paths. */
export const initSpec = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  feature: string,
): Effect.fn.Return<ReadonlyArray<string>, WorkspaceError | UsageError> {
  const spec = yield* readSpec(workspace);
  if (spec.feature !== undefined && spec.feature !== feature) {
    const folder = folderOf(yield* harnessHome(workspace, STATE_FILE));
    return yield* new UsageError({
      message: `${folder} already holds the spec of ${spec.feature}. Move it away to start another.`,
    });
  }
  const created: Array<string> = [];
  for (const phase of SPEC_PHASES.filter((name) => spec.status[name] === "missing")) {
    const sections = SECTIONS[phase].map((title) => `## ${title.split(",")[0]}\n\n(TBD)\n`);
    created.push(yield* harnessHome(workspace, specFile(phase)));
    yield* workspace.writeFile(
      created.at(-1) ?? "",
      [`# ${Str.capitalize(phase)}: ${feature}\n`, ...sections].join("\n"),
    );
  }
  yield* saveState(workspace, feature);
  return created;
});

export const buildSpecPrompt = (feature: string, phase: SpecPhase, draft: string, note: string | undefined): string =>
  [
    `Write the ${phase} document for this feature: ${feature}`,
    `Its sections are: ${SECTIONS[phase].join("; ")}. Build on the earlier spec files and on the code. Leave nothing marked (TBD).`,
    ...(draft ? [`Keep whatever the user has already written in this draft:\n${draft}`] : []),
    ...(note ? [`The user adds: ${note}`] : []),
  ].join("\n\n");

export const saveSpecPhase = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  feature: string,
  phase: SpecPhase,
  text: string,
): Effect.fn.Return<string, WorkspaceError> {
  const path = yield* harnessHome(workspace, specFile(phase));
  yield* workspace.writeFile(path, `${text.trim()}\n`);
  yield* saveState(workspace, feature);
  return path;
});
