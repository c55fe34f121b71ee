import * as Schema from "effect/Schema";
import { Expectation } from "./expect.ts";

export const SomeText = Schema.String.check(Schema.isPattern(/\S/u, { message: "Expected some text" }));

const field = <S extends Schema.Top>(schema: S, description: string): Schema.optionalKey<Schema.NullOr<S>> =>
  Schema.optionalKey(Schema.NullOr(schema).annotate({ description }));

export const Step = Schema.Struct({
  send: Schema.optionalKey(SomeText.annotate({ description: "A text to send." })),
  press: Schema.optionalKey(SomeText.annotate({ description: "The label of a button to press." })),
  expect: field(Expectation, "What the latest reply must be like."),
}).check(
  Schema.makeFilter((step) => {
    if (step.send !== undefined && step.press !== undefined) return "A step has either send or press, not both";
    return Boolean(step.send ?? step.press ?? step.expect) || "A step needs send, press or expect";
  }),
);
export type Step = typeof Step.Type;

/** A probe as a catalog spells it. */
export const ProbeEntry = Schema.Struct({
  id: SomeText.annotate({ description: "Unique in the catalog." }),
  send: Schema.optionalKey(SomeText.annotate({ description: "The text to send first." })),
  category: field(Schema.String, 'Groups probes. The default is "custom".'),
  hypothesis: field(Schema.String, "What the probe is meant to show."),
  slow: field(Schema.Boolean, "Wait longer for the reply."),
  confirm: field(Schema.Boolean, "With --confirm, press the reply's confirm button."),
  note: field(Schema.String, "For readers of the catalog."),
  expect: field(Expectation, "What the reply to send must be like. Without send: the last reply."),
  steps: field(Schema.Array(Step), "The rest of a conversation."),
}).check(
  Schema.makeFilter(
    (probe) =>
      (probe.send ?? probe.steps?.[0]?.send) !== undefined || "A probe needs send, or steps that start with one",
  ),
);

export interface Probe extends Omit<typeof ProbeEntry.Type, "category" | "hypothesis"> {
  readonly category: string;
  readonly hypothesis: string;
}

/** One message or press of a probe, and so one record of the log. */
export interface Turn {
  readonly id: string;
  readonly action: "send" | "press";
  readonly text: string;
  readonly expectations: ReadonlyArray<Expectation>;
}

/** The first turn has the probe's id, and later ones `id#2`, `id#3` and so on. */
export const turnsOf = (probe: Probe): Array<Turn> => {
  const own = { expect: probe.expect ?? null };
  const steps: ReadonlyArray<Step> =
    probe.send === undefined ? [...(probe.steps ?? []), own] : [{ send: probe.send, ...own }, ...(probe.steps ?? [])];
  const turns: Array<Turn & { readonly expectations: Array<Expectation> }> = [];
  for (const { send, press, expect } of steps) {
    const text = send ?? press;
    const id = turns.length === 0 ? probe.id : `${probe.id}#${turns.length + 1}`;
    if (text !== undefined) turns.push({ id, action: send === undefined ? "press" : "send", text, expectations: [] });
    if (expect) turns.at(-1)?.expectations.push(expect);
  }
  return turns;
};

/** A probe with its defaults spelt out and its note left off. It is a valid catalog entry. */
export const listedProbe = (probe: Probe): Probe => ({
  id: probe.id,
  category: probe.category,
  hypothesis: probe.hypothesis,
  ...(probe.send !== undefined && { send: probe.send }),
  slow: probe.slow ?? false,
  confirm: probe.confirm ?? false,
  expect: probe.expect ?? null,
  ...(probe.steps && { steps: probe.steps }),
});
