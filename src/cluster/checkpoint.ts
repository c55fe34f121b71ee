import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import type { Clone } from "../../services/Clones.ts";
import { ClusterError, JobResult } from "../../services/Job.ts";
import type { ProbeError } from "../../services/Probe.ts";
import { RunState } from "../loop/RunState.ts";

/** A run between two rounds. With the packs saved so far, it is all that another worker needs. */
export const Underway = Schema.TaggedStruct("Underway", {
  version: Schema.Literal(1),
  head: Schema.String,
  state: RunState,
  ignoreRules: Schema.String,
});
export type Underway = typeof Underway.Type;

/** A run whose result and commit are fixed. Whoever pushes it, and however often, it is the same commit. */
export const Concluded = Schema.TaggedStruct("Concluded", {
  version: Schema.Literal(1),
  head: Schema.optional(Schema.String),
  result: JobResult,
});
export type Concluded = typeof Concluded.Type;

export type Checkpoint = Underway | Concluded;

const decode = Schema.decodeEffect(Schema.fromJsonString(Schema.Union([Underway, Concluded])));

export const parseCheckpoint = (text: string): Effect.Effect<Checkpoint, ClusterError> =>
  Effect.mapError(
    decode(text),
    () => new ClusterError({ reason: "Version", message: "the run was saved by a later version of Mouser" }),
  );

/** The snapshots and file versions that a state names. */
export const objectsOf = ({ origin, standard, tree, checked, work }: RunState): ReadonlyArray<string> => {
  const versions = work.flatMap(({ before, after }) => [before, after]);
  const files = versions.flatMap((version) => (version && version.kind !== "large" ? [version.id] : []));
  return Arr.dedupe([origin, standard.start, tree, checked].filter(Boolean)).concat(files);
};

const inNewConversation = ({ task: { objective }, next, rounds }: RunState): string =>
  rounds.length === 0
    ? next.prompt
    : [
        "You are taking over a task from an earlier conversation. Its edits are in the workspace, but what it installed or started is gone.",
        ...(next.prompt.includes(objective) ? [] : [`The whole task:\n${objective}`]),
        next.prompt,
      ].join("\n\n");

export interface Restored {
  readonly state: RunState;
  /** The agent's files that were too large for a snapshot. */
  readonly lost: ReadonlyArray<string>;
}

/** Puts a fresh clone where the last finished round left another. */
export const restore = Effect.fnUntraced(function* (
  { probe, adopt }: Clone,
  { state, ignoreRules }: Underway,
  packs: ReadonlyArray<Uint8Array>,
): Effect.fn.Return<Restored, ClusterError | ProbeError> {
  yield* adopt(packs, ignoreRules);
  yield* probe.apply(yield* probe.changes(yield* probe.snapshot, state.tree));
  // It differs from the stored tree only in large files. That is no work of the agent's, but it is checked again.
  const tree = yield* probe.snapshot;
  const lost = state.work.filter(({ after }) => after?.kind === "large").map(({ path }) => path);
  const work = state.work.filter(({ after }) => after?.kind !== "large");
  const next = { ...state.next, prompt: inNewConversation(state) };
  return { state: { ...state, tree, work, next, conversation: null }, lost };
});
