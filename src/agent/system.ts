import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import type { Mode } from "../../services/Engine.ts";
import type { WorkspaceError, WorkspaceService } from "../../services/Workspace.ts";
import { AGENTS_PATHS } from "../checks/discover.ts";
import { readHarnessFiles } from "../harness/files.ts";
import { PROGRESS_FILE, progressForPrompt } from "../harness/progressNotes.ts";
import type { Skill } from "../harness/skills.ts";
import { SPEC_PHASES, specFile } from "../harness/spec.ts";
import { harnessPaths } from "../meris.ts";
import { buildAgentPrompt, REVIEW_SYSTEM_PROMPT } from "../prompts/agent.ts";
import { ASK_SYSTEM_PROMPT, PLAN_SYSTEM_PROMPT } from "../prompts/modes.ts";
import { type ClipLimits, clip } from "../text/clip.ts";
import { upwards, within } from "../text/paths.ts";

const INSTRUCTIONS: ClipLimits = { head: 10_000, tail: 2000 };
const SPEC: ClipLimits = { head: 5000, tail: 1000 };

const BASE: Readonly<Record<Mode, string>> = {
  run: buildAgentPrompt("build") ?? "",
  ask: ASK_SYSTEM_PROMPT,
  plan: PLAN_SYSTEM_PROMPT,
  review: REVIEW_SYSTEM_PROMPT,
};

/** The fixed prompt of a mode, and then the project's own files. It is built once for a session. */
export const buildSystemPrompt = Effect.fnUntraced(function* (
  workspace: WorkspaceService,
  top: string,
  mode: Mode,
  skills: ReadonlyArray<Skill>,
): Effect.fn.Return<string, WorkspaceError> {
  if (mode === "review") return BASE.review;
  const above = upwards(within(top, workspace.root) ?? "")
    .map((_, depth) => "../".repeat(depth))
    .reverse();
  const instructions = above.flatMap((folder) => [...AGENTS_PATHS, "CLAUDE.md"].map((name) => folder + name));
  const specs = SPEC_PHASES.map((phase) => harnessPaths(specFile(phase)));
  const files = yield* readHarnessFiles(workspace, top, [...instructions, PROGRESS_FILE, ...specs.flat()]);
  const text = (path: string): string => files.get(path)?.trim() ?? "";
  const advice = "read the file for the rest";

  const sections = [
    ...instructions.map((path) => [path, clip(text(path), INSTRUCTIONS, advice)]),
    [PROGRESS_FILE, progressForPrompt(files.get(PROGRESS_FILE) ?? "")],
    ...specs
      .map((paths) => paths.find((path) => files.has(path)) ?? "")
      .map((path) => [path, clip(text(path), SPEC, advice)]),
    [
      "Skills, for load_skill",
      skills.map(({ names, description }) => `- ${names[0]}${description && `: ${description}`}`).join("\n"),
    ],
  ];
  // CLAUDE.md is often a link to AGENTS.md, or a copy of it.
  const distinct = Arr.dedupeWith(
    sections.filter(([, body]) => body),
    ([, a], [, b]) => a === b,
  );
  return workspace.redact([BASE[mode], ...distinct.map(([title, body]) => `# ${title}\n${body}`)].join("\n\n"));
});
