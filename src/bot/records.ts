import * as Schema from "effect/Schema";
import { CapturedButton, CapturedLink, type CapturedMessage, Toast } from "../../services/Telegram.ts";

export const Check = Schema.Struct({ name: Schema.String, ok: Schema.Boolean, detail: Schema.String });
export type Check = typeof Check.Type;

export const Grade = Schema.Struct({ ok: Schema.Boolean, checks: Schema.Array(Check) });
export type Grade = typeof Grade.Type;

/** A bot's whole reply to one message or press. */
export interface ProbeResult {
  readonly peer: string;
  readonly sent: string;
  readonly messages: ReadonlyArray<CapturedMessage>;
  readonly toast?: Toast;
  /** Why a step's button was not pressed. */
  readonly notPressed?: string;
  readonly firstReplyMs: number | null;
  readonly totalMs: number;
  readonly timedOut: boolean;
  readonly ts: string;
}

export interface RunMeta {
  readonly probeId?: string | undefined;
  readonly category?: string | undefined;
  readonly hypothesis?: string | undefined;
  readonly assert?: Grade | undefined;
}

export const LOG_VERSION = 1;

export const maybe = <S extends Schema.Top>(schema: S): Schema.optional<Schema.NullOr<S>> =>
  Schema.optional(Schema.NullOr(schema));

const LoggedMessage = Schema.Struct({
  text: maybe(Schema.String),
  editCount: maybe(Schema.Number),
  buttons: maybe(Schema.Array(CapturedButton)),
  keyboard: maybe(Schema.Array(CapturedButton)),
  links: maybe(Schema.Array(CapturedLink)),
  media: maybe(Schema.Struct({ kind: Schema.String })),
});

/** A line of a run log, as far as readers need it. Only `sent` and `messages` must be there. */
export const RunRecord = Schema.Struct({
  v: maybe(Schema.Literal(LOG_VERSION)),
  sent: Schema.String,
  messages: Schema.Array(LoggedMessage),
  toast: maybe(Toast),
  notPressed: maybe(Schema.String),
  firstReplyMs: maybe(Schema.Number),
  totalMs: maybe(Schema.Number),
  timedOut: maybe(Schema.Boolean),
  ts: maybe(Schema.String),
  probeId: maybe(Schema.String),
  category: maybe(Schema.String),
  assert: maybe(
    Schema.Struct({
      ok: Schema.Boolean,
      checks: maybe(Schema.Array(Schema.Struct({ name: Schema.String, ok: Schema.Boolean }))),
    }),
  ),
});
export type RunRecord = typeof RunRecord.Type;

export const UNCATEGORIZED = "(uncategorized)";

export const categoryOf = (record: RunRecord): string => record.category || UNCATEGORIZED;

export const hasReply = (record: RunRecord): boolean => !(record.timedOut ?? record.messages.length === 0);

export const firstText = (record: RunRecord): string | undefined =>
  record.messages.find((message) => message.text)?.text ?? undefined;

// Loops, because `flatMap` costs a large log more than parsing it.
const gather = <A>(
  record: RunRecord,
  pick: (message: typeof LoggedMessage.Type) => ReadonlyArray<A> | null | undefined,
): Array<A> => {
  const all: Array<A> = [];
  for (const message of record.messages) for (const item of pick(message) ?? []) all.push(item);
  return all;
};

export const buttonsOf = (record: RunRecord): Array<CapturedButton> => gather(record, (message) => message.buttons);

export const keysOf = (record: RunRecord): Array<CapturedButton> => gather(record, (message) => message.keyboard);

export const linksOf = (record: RunRecord): Array<CapturedLink> => gather(record, (message) => message.links);

export const mediaOf = (record: RunRecord): Array<string> => gather(record, ({ media }) => media && [media.kind]);

export const failedChecks = (record: RunRecord): string =>
  (record.assert?.checks ?? [])
    .filter((check) => !check.ok)
    .map((check) => check.name)
    .join(", ");
