import * as Argument from "effect/cli/Argument";
import type * as Command from "effect/cli/Command";
import * as Flag from "effect/cli/Flag";
import * as Option from "effect/Option";

const optional = <A>(flag: Flag.Flag<A>, description: string): Flag.Flag<A | undefined> =>
  flag.pipe(Flag.withDescription(description), Flag.optional, Flag.map(Option.getOrUndefined));

const text = (name: string, description: string): Flag.Flag<string | undefined> =>
  optional(Flag.String(name), description);

const file = (name: string, description: string): Flag.Flag<string | undefined> =>
  optional(Flag.withMetavar(Flag.String(name), "file"), description);

const atLeast = (least: number, name: string, description: string): Flag.Flag<number | undefined> =>
  optional(
    Flag.filter(
      Flag.Int(name),
      (value) => value >= least,
      () => `a whole number, ${least} or more`,
    ),
    description,
  );

// A plain boolean flag would take the "yes" of `send -q yes` for its value.
const toggle = (name: string, description: string, otherwise = false): Flag.Flag<boolean> =>
  Flag.Boolean(name).pipe(
    Flag.withOptionalValue("true"),
    Flag.withDescription(description),
    Flag.withDefault(otherwise),
  );

const category = text("category", "Only this category").pipe(Flag.withAlias("c"));
const catalog = file("catalog", "A catalog of probes, instead of the built-in one");
const input = file("in", "The run log to read (default: MIRA_RUNS_FILE, or mira-runs.jsonl)");
const out = file("out", "Write to this file");
const json = toggle("json", "Print JSON");
const peer = text("peer", 'MIRA_PEER (the default), or "experiment" for TG_EXPERIMENT_CHAT');
const noFail = toggle("no-fail", "Exit 0 even if a check fails").pipe(Flag.withoutNegation);

const waiting = {
  settle: atLeast(0, "settle", "The silence that ends a reply, in ms (default: 5000)"),
  timeout: atLeast(1, "timeout", "How long to wait for a reply to start, in ms (default: 60000)"),
  quiet: toggle("quiet", "Show no progress").pipe(Flag.withAlias("q")),
};

export const FLAGS = {
  bot: { version: toggle("version", "Print the version").pipe(Flag.withAlias("V")) },
  login: { save: toggle("save", "Write the session to .env, readable by you alone, instead of printing it") },
  doctor: {},
  send: {
    words: Argument.String("words").pipe(
      Argument.withDescription("The text (default: standard input)"),
      Argument.variadic(),
    ),
    ...waiting,
    noLog: toggle("no-log", "Do not add the reply to the run log").pipe(Flag.withoutNegation),
    noFail,
    expect: {
      replies: toggle("expect-reply", "Fail without a reply"),
      textMatches: text("expect-text", "Fail unless a message matches this regular expression"),
      minButtons: atLeast(0, "expect-min-buttons", "Fail with fewer inline buttons"),
      minLinks: atLeast(0, "expect-min-links", "Fail with fewer links"),
      hasWebApp: toggle("expect-webapp", "Fail without a web app button"),
      media: optional(
        Flag.Literals("expect-media", ["photo", "video", "audio", "document", "webpage", "other"]),
        "Fail without this kind of media",
      ),
      maxFirstReplyMs: atLeast(0, "expect-max-ms", "Fail if the reply starts later"),
      json: toggle("expect-json", "Fail unless the first text is JSON"),
    },
  },
  loop: {
    catalog,
    category,
    grep: text("grep", "Only probes whose id matches this regular expression"),
    only: text("only", "Only these ids, with commas between them"),
    max: atLeast(1, "max", "The most probes to run (default: 6)").pipe(Flag.withAlias("m")),
    gap: atLeast(0, "gap", "The pause between probes, in ms (default: 15000)"),
    ...waiting,
    peer,
    confirm: toggle("confirm", "Allow safe buttons to be pressed"),
    list: toggle("list", "List the probes that would run, and send nothing"),
    junit: file("junit", "Also write the results as JUnit XML"),
    noFail,
  },
  catalog: { catalog, category, json },
  watch: { peer },
  report: { input, out, category },
  stats: { input, category, json },
  diff: {
    baseline: Argument.String("baseline").pipe(Argument.withDescription("The earlier run log")),
    current: Argument.String("current").pipe(
      Argument.withDescription("The later one (default: the run log)"),
      Argument.optional,
      Argument.map(Option.getOrUndefined),
    ),
    json,
    noFail,
  },
  assert: { input, catalog, category, json, noFail },
  schema: { out },
} as const;

export type Flags<Name extends keyof typeof FLAGS> = Command.Command.Config.Infer<(typeof FLAGS)[Name]>;
