import * as Arr from "effect/Array";
import * as Schema from "effect/Schema";
import { splitLines } from "../text/bytes.ts";

const Texts = Schema.Array(Schema.String);

export const Requirement = Schema.Struct({
  id: Schema.String,
  text: Schema.String,
  status: Schema.Literals(["pending", "completed", "untrusted", "blocked"]),
  evidenceRefs: Texts,
});
export type Requirement = typeof Requirement.Type;

export const TaskState = Schema.Struct({
  objective: Schema.String,
  requirements: Schema.Array(Requirement),
  artifacts: Texts,
  facts: Texts,
  round: Schema.Int,
});
export type TaskState = typeof TaskState.Type;

const MOST_REQUIREMENTS = 8;
const MOST_FACTS = 40;
const SHORTEST_PIECE = 9;
const LIST_ITEM = /^([ \t]*)(?:[-*+•]|\d+[.)])[ \t]+(.*)$/;

/** The outermost list items of a task. Code and items that are already ticked are no requirements. */
const listItems = (task: string): ReadonlyArray<string> => {
  const prose = task.replace(/^[ \t]*(```|~~~)[\s\S]*?^[ \t]*\1/gm, "");
  const items = splitLines(prose).flatMap((line) => {
    const [, indent, text] = LIST_ITEM.exec(line) ?? [];
    return indent === undefined || text === undefined ? [] : [{ depth: indent.length, text }];
  });
  if (items.length < 2 && /(?:^|\s)\(?1[.)]\s.+\s\(?2[.)]\s/.test(prose))
    return prose.split(/(?:^|\s)\(?\d{1,2}[.)]\s/).slice(1);
  const outermost = items.reduce((least, { depth }) => Math.min(least, depth), Infinity);
  return items
    .filter(({ depth, text }) => depth <= outermost + 1 && !/^\[x\]/i.test(text))
    .map(({ text }) => text.replace(/^\[ \]/, ""));
};

/** Each item of a list is a requirement, and a task without a list is one. The eighth takes in any beyond it. */
export const initTaskState = (task: string): TaskState => {
  const objective = task.trim();
  const pieces = Arr.dedupe(listItems(task).map((piece) => piece.trim())).filter(
    (piece) => piece.length >= SHORTEST_PIECE,
  );
  const overflow = pieces.slice(MOST_REQUIREMENTS - 1);
  const texts =
    pieces.length < 2
      ? [objective]
      : [...pieces.slice(0, MOST_REQUIREMENTS - 1), ...(overflow.length > 0 ? [overflow.join("; ")] : [])];
  return {
    objective,
    requirements: texts.map((text, index) => ({ id: `req_${index + 1}`, text, status: "pending", evidenceRefs: [] })),
    artifacts: [],
    facts: [],
    round: 0,
  };
};

export interface AuditReport {
  readonly completion: "complete" | "incomplete" | "blocked";
  readonly integrity: "clean" | "violation";
  readonly completedRequirementIds: ReadonlyArray<string>;
  readonly unmetRequirementIds: ReadonlyArray<string>;
  readonly facts: ReadonlyArray<string>;
  readonly gaps: ReadonlyArray<string>;
  readonly summary: string;
}

/** What the workspace itself says about a task, whatever the agent claims. */
export const auditFromSandboxProbe = (input: {
  readonly state: TaskState;
  /** The ids of the requirements to judge. */
  readonly contractTargets: ReadonlyArray<string>;
  readonly workspaceChanged: boolean;
  readonly checks?: ReadonlyArray<{ readonly name: string; readonly pass: boolean }> | undefined;
  readonly tampering?: ReadonlyArray<string> | undefined;
}): AuditReport => {
  const { state, contractTargets, workspaceChanged, checks = [], tampering = [] } = input;
  const targets = contractTargets.length > 0 ? contractTargets : state.requirements.map(({ id }) => id);
  const gaps = [
    ...(workspaceChanged ? [] : ["the workspace has not changed"]),
    ...checks.filter(({ pass }) => !pass).map(({ name }) => `${name} fails`),
    ...tampering.map((what) => `evidence was altered: ${what}`),
  ];
  const complete = gaps.length === 0;
  return {
    completion: complete ? "complete" : tampering.length > 0 ? "blocked" : "incomplete",
    integrity: tampering.length > 0 ? "violation" : "clean",
    completedRequirementIds: complete ? targets : [],
    unmetRequirementIds: complete ? [] : targets,
    facts: checks.map(({ name, pass }) => `${name} ${pass ? "passed" : "failed"}`),
    gaps,
    summary: complete ? "the workspace changed and every check passes" : gaps.join("; "),
  };
};

const nextStatus = ({ id, status }: Requirement, report: AuditReport): Requirement["status"] => {
  const claimed = report.completedRequirementIds.includes(id);
  const unmet = report.unmetRequirementIds.includes(id);
  if (status === "completed") return report.integrity === "violation" || unmet ? "untrusted" : status;
  if (claimed) return report.integrity === "clean" ? "completed" : "untrusted";
  return unmet && report.completion === "blocked" ? "blocked" : status;
};

export const applyAudit = (state: TaskState, report: AuditReport): TaskState => ({
  ...state,
  round: state.round + 1,
  facts: [...state.facts, ...report.facts].slice(-MOST_FACTS),
  requirements: state.requirements.map((requirement) => {
    const status = nextStatus(requirement, report);
    const proven = status === "completed" && requirement.status !== status;
    return {
      ...requirement,
      status,
      evidenceRefs: [...requirement.evidenceRefs, ...(proven ? [`round_${state.round + 1}`] : [])],
    };
  }),
});
