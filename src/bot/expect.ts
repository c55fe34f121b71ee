import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import * as Struct from "effect/Struct";
import { MEDIA_KINDS } from "../../services/Telegram.ts";
import { oneLine } from "../text/clip.ts";
import { plural } from "../text/words.ts";
import { buttonsOf, type Check, firstText, type Grade, hasReply, linksOf, mediaOf, type RunRecord } from "./records.ts";

/** An optional key, with its description for a JSON Schema. */
export const described = <S extends Schema.Top>(schema: S, description: string): Schema.optionalKey<S["Rebuild"]> =>
  Schema.optionalKey(schema.annotate({ description }));

export const Expectation = Schema.Struct({
  replies: described(Schema.Boolean, "Whether the bot replies at all."),
  textMatches: described(Schema.String, "A regular expression that some message matches, in any case."),
  toastMatches: described(Schema.String, "A regular expression that the toast after a press matches, in any case."),
  minButtons: described(Schema.Natural, "The least number of inline buttons."),
  minLinks: described(Schema.Natural, "The least number of links."),
  hasWebApp: described(Schema.Boolean, "Whether an inline button has a webAppUrl."),
  media: described(Schema.Literals(MEDIA_KINDS), "A kind of media that some message has."),
  maxFirstReplyMs: described(
    Schema.Finite.check(Schema.isGreaterThanOrEqualTo(0)),
    "The latest that the reply may start.",
  ),
  json: described(Schema.Boolean, "If true, the first text is JSON."),
});
export type Expectation = typeof Expectation.Type;

export const EXPECT_KEYS = Struct.keys(Expectation.fields);

type Finding = Omit<Check, "name">;
type Checker = (record: RunRecord) => Finding;

const matches = (pattern: string, textsOf: (record: RunRecord) => ReadonlyArray<string | null | undefined>): Checker =>
  Result.match(
    Result.try(() => new RegExp(pattern, "i")),
    {
      onFailure: (): Checker => () => ({ ok: false, detail: `/${pattern}/ is not a valid regular expression` }),
      onSuccess:
        (regex): Checker =>
        (record) => {
          const texts = textsOf(record);
          if (texts.some((text) => text && regex.test(text))) return { ok: true, detail: `/${pattern}/ matches` };
          return { ok: false, detail: `/${pattern}/ does not match "${oneLine(texts.join(" "), 200)}"` };
        },
    },
  );

const atLeast = (least: number, noun: string, count: number): Finding => ({
  ok: count >= least,
  detail: `${plural(count, noun)}, expected at least ${least}`,
});

const presence = (wanted: boolean, noun: string, present: boolean): Finding => ({
  ok: present === wanted,
  detail: `${present ? "a" : "no"} ${noun}, expected ${wanted ? "one" : "none"}`,
});

const isJson = (text: string): boolean => Result.isSuccess(Result.try((): unknown => JSON.parse(text)));

type Wanted = Required<Expectation>;

const CHECKERS: { readonly [Key in keyof Wanted]: (wanted: Wanted[Key]) => Checker | undefined } = {
  replies: (wanted) => (record) => presence(wanted, "reply", hasReply(record)),
  textMatches: (pattern) => matches(pattern, (record) => record.messages.map((message) => message.text)),
  toastMatches: (pattern) => matches(pattern, (record) => [record.toast?.text]),
  minButtons: (least) => (record) => atLeast(least, "button", buttonsOf(record).length),
  minLinks: (least) => (record) => atLeast(least, "link", linksOf(record).length),
  hasWebApp: (wanted) => (record) =>
    presence(
      wanted,
      "web app button",
      buttonsOf(record).some((button) => button.webAppUrl),
    ),
  media: (kind) => (record) => {
    const kinds = mediaOf(record);
    return { ok: kinds.includes(kind), detail: `${kinds.join(", ") || "no media"}, expected ${kind}` };
  },
  maxFirstReplyMs:
    (limit) =>
    ({ firstReplyMs }) =>
      typeof firstReplyMs === "number"
        ? { ok: firstReplyMs <= limit, detail: `${firstReplyMs} ms, expected at most ${limit}` }
        : { ok: false, detail: `no reply, expected one within ${limit} ms` },
  json: (wanted) =>
    wanted
      ? (record) => {
          const ok = isJson(firstText(record) ?? "");
          return { ok, detail: `the first text is ${ok ? "JSON" : "not JSON"}` };
        }
      : undefined,
};

const checkerFor = <Key extends keyof Wanted>(key: Key, wanted: Wanted[Key] | undefined): Checker | undefined =>
  wanted === undefined ? undefined : CHECKERS[key](wanted);

export type Grader = (record: RunRecord) => Grade | undefined;

/** With nothing to check there is no grade, rather than a pass. */
export const graderOf = (...expectations: ReadonlyArray<Expectation>): Grader => {
  const checkers = expectations.flatMap((expectation) =>
    EXPECT_KEYS.flatMap((name) => {
      const check = checkerFor(name, expectation[name]);
      return check ? [{ name, check }] : [];
    }),
  );
  return (record) => {
    if (record.notPressed) return { ok: false, checks: [{ name: "press", ok: false, detail: record.notPressed }] };
    if (checkers.length === 0) return undefined;
    const checks = checkers.map(({ name, check }) => {
      const { ok, detail } = check(record);
      return { name, ok, detail };
    });
    return { ok: checks.every((check) => check.ok), checks };
  };
};

/** One line each, so that a bot's text cannot pass for a result. */
export const explainFailures = (grade: Grade): Array<string> =>
  grade.checks.filter((check) => !check.ok).map((check) => oneLine(`${check.name}: ${check.detail}`, 500));
