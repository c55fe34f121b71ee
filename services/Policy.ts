import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import * as SchemaGetter from "effect/SchemaGetter";
import * as SchemaTransformation from "effect/SchemaTransformation";

export class PolicyError extends Schema.TaggedError<PolicyError>()("PolicyError", {
  file: Schema.String,
  problem: Schema.String,
}) {
  override get message(): string {
    return `${this.file}: ${this.problem}`;
  }
}

const orDefault = <S extends Schema.Top>(schema: S, value: S["Encoded"]): Schema.withDecodingDefaultKey<S> =>
  Schema.withDecodingDefaultKey<S>(Effect.succeed(value))(schema);

const block = <Fields extends Schema.Struct.Fields>(
  fields: Fields,
): Schema.withDecodingDefaultKey<Schema.Struct<Fields>> =>
  orDefault(Schema.Struct(fields), {} as Schema.Struct.Encoded<Fields>);

const Positive = Schema.Int.check(Schema.isGreaterThanOrEqualTo(1));
const Dollars = Schema.Finite.check(Schema.isGreaterThanOrEqualTo(0));
const Text = Schema.String.check(Schema.isPattern(/\S/, { message: "Expected text that is not blank" }));
const Texts = Schema.Array(Text);
const TextByName = Schema.Record(Schema.String, Schema.String);

export const PolicyCheck = Schema.Struct({ name: Text, command: Text });
export type PolicyCheck = typeof PolicyCheck.Type;

export const PolicyChecks = Schema.Union([
  Schema.Array(PolicyCheck),
  Schema.Record(Schema.String, Text).pipe(
    Schema.decodeTo(Schema.Array(PolicyCheck), {
      decode: SchemaGetter.transform((byName) => Object.entries(byName).map(([name, command]) => ({ name, command }))),
      encode: SchemaGetter.transform((checks) => Object.fromEntries(checks.map((c) => [c.name, c.command]))),
    }),
  ),
  Schema.Null,
]);

export const Action = Schema.String.pipe(
  Schema.decodeTo(Schema.String, SchemaTransformation.toLowerCase()),
  Schema.decodeTo(Schema.Literals(["allow", "ask", "deny"])),
);
export type Action = typeof Action.Type;

/** One action for everything, or globs of which the earliest match decides. */
export const PermissionEntry = Schema.Union([Action, Schema.Record(Schema.String, Action)]);
export type PermissionEntry = typeof PermissionEntry.Type;

const CategoryRule = Schema.String.check(
  Schema.isPattern(/^\s*(Read|Edit|Write|Glob|Grep|Git|MCP|Bash)\s*(\(.*\))?\s*$/is, {
    message: "Expected Read, Edit, Write, Glob, Grep, Git, MCP or Bash, with or without a (pattern)",
  }),
);

export const Permissions = Schema.Struct({
  bash: Schema.optionalKey(PermissionEntry),
  write: Schema.optionalKey(PermissionEntry),
  edit: Schema.optionalKey(PermissionEntry),
  doom_loop: Schema.optionalKey(Action),
  allow: Schema.optionalKey(Schema.Array(CategoryRule)),
  deny: Schema.optionalKey(Schema.Array(CategoryRule)),
});
export type Permissions = typeof Permissions.Type;

const Hook = Schema.Union([Text, Schema.Struct({ command: Text, matcher: Schema.optionalKey(Schema.String) })]);
export type Hook = typeof Hook.Type;
const Hooks = orDefault(Schema.Array(Hook), []);

export const McpServer = Schema.Struct({
  command: Schema.optionalKey(Text),
  args: Schema.optionalKey(Schema.Array(Schema.String)),
  env: Schema.optionalKey(TextByName),
  transport: Schema.optionalKey(Schema.Literals(["stdio", "sse", "http", "streamable-http"])),
  url: Schema.optionalKey(Text),
  headers: Schema.optionalKey(TextByName),
  disabled: Schema.optionalKey(Schema.Boolean),
}).check(
  Schema.makeFilter((server) => (server.command === undefined) !== (server.url === undefined), {
    message: "Expected either a command or a url",
  }),
);
export type McpServer = typeof McpServer.Type;

/** Overrides the catalogue. Prices are US dollars for a million tokens. */
export const ModelFacts = Schema.Struct({
  contextWindow: Schema.optionalKey(Positive),
  maxOutputTokens: Schema.optionalKey(Positive),
  price: Schema.optionalKey(
    Schema.Struct({
      input: Dollars,
      output: Dollars,
      cacheRead: Schema.optionalKey(Dollars),
      cacheWrite: Schema.optionalKey(Dollars),
    }),
  ),
});
export type ModelFacts = typeof ModelFacts.Type;

/** `.mouse/policy.json`: Mouse's blocks and the keys of Meris's settings. Every field has a default. */
export const Policy = Schema.Struct({
  version: orDefault(Schema.Literal(1), 1),
  verify: block({
    checks: orDefault(PolicyChecks, null),
    timeoutSec: orDefault(Positive.check(Schema.isLessThanOrEqualTo(86_400)), 900),
    allowTestEdits: orDefault(Texts, []),
    testNames: orDefault(Schema.Boolean, true),
  }),
  loop: block({
    maxWallSec: orDefault(Positive, 3600),
    maxSteps: orDefault(Positive, 600),
    nonProgressRounds: orDefault(Positive, 3),
    idleTimeoutSec: orDefault(Positive, 600),
    minRoundSec: orDefault(Schema.Natural, 60),
  }),
  context: block({
    prune: block({
      enabled: orDefault(Schema.Boolean, false),
      thresholdChars: orDefault(Positive, 8192),
      headChars: orDefault(Schema.Natural, 4096),
      tailChars: orDefault(Schema.Natural, 1024),
    }),
    maxMessages: Schema.optionalKey(Positive),
    maxTokens: Schema.optionalKey(Positive),
    maxToolTokens: Schema.optionalKey(Positive),
  }),
  permissions: orDefault(Permissions, {}),
  blockedPaths: orDefault(Texts, ["**/generated/**", "**/node_modules/**"]),
  sensors: block({ postEdit: orDefault(Texts, []), onComplete: orDefault(Schema.Boolean, true) }),
  hooks: block({ preToolUse: Hooks, postToolUse: Hooks, onSave: Hooks, onCommit: Hooks }),
  mcpServers: orDefault(Schema.Record(Schema.String, McpServer), {}),
  /** Keys that tools, hooks and checks may see. */
  passEnv: orDefault(Texts, []),
  /** Hosts that `fetch_url` may reach although their address is private. */
  allowPrivateHosts: orDefault(Texts, []),
  /** What `--sandbox` lets through. Paths start at the workspace, at `~` or at `/`. */
  sandbox: block({
    network: orDefault(Schema.Boolean, false),
    readable: orDefault(Texts, []),
    writable: orDefault(Texts, []),
  }),
  modelFacts: orDefault(Schema.Record(Schema.String, ModelFacts), {}),
  /** Top-level keys that Mouser does not know, kept for hosts. */
  extra: orDefault(Schema.Record(Schema.String, Schema.Unknown), {}),
});
export type Policy = typeof Policy.Type;

export const DEFAULT_POLICY: Policy = Schema.decodeSync(Policy)({});
