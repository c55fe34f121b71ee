import * as Arr from "effect/Array";
import * as Yaml from "effect/encoding/Yaml";
import * as Predicate from "effect/Predicate";
import * as Result from "effect/Result";
import { isNoOp, parseShell } from "../../shell/parse.ts";

/** A command whose failure stops a script, a hook or a workflow. */
export interface Gate {
  readonly words: ReadonlyArray<string>;
  /** What must hold for it to run at all. */
  readonly conditions: ReadonlyArray<string>;
}

const SHARED_WORKFLOW = "shared workflow";
const CHECK_LIKE =
  /test|lint|check|spec\b|\btsc\b|\bvet\b|clippy|mypy|ruff|flake8|jest|mocha|\btox\b|\bnox\b|build|verify|audit|\bci\b|\bmake\b|\bmvn|gradle|\bdiff\b|biome/i;
const SETUP =
  /^(?:(?:npm|pnpm|yarn|bun) (?:ci|i|install|add)\b|(?:\S+ )*(?:pip3?|apt|apt-get|brew|rustup|go|cargo) (?:-\S+ )*(?:install|component)\b|git |cd |mkdir |rm |cp |mv |cat |export |set |\[ |test |actions\/)/;
const NARROWING =
  /^(?:[^-]|-[ktgm]$|--?(?:grep|filter|ignore|exclude|deselect|skip|only|run|test-?name|test-?path|test-skip|passWithNoTests|exit-zero|dry-run|no-run|collect-only|list|help|version|Dskip|Dtest|Dmaven\.test))/i;

/** The same for the many spellings of one package script. */
export const plainWords = (words: ReadonlyArray<string>): ReadonlyArray<string> =>
  words
    .join("\0")
    .replace(/^(?:npm|pnpm|yarn|bun)\0(?!(?:ci|i|install|add)(?:\0|$))(?:run(?:-script)?\0)?/, "run\0")
    .replace(/^(?:(?:uv|poetry)\0run\0(?:--\S+?\0)*)?(?:python[\d.]*\0-m\0)?/, "")
    .split("\0")
    .filter((word) => word !== "--if-present" && word !== "--");

export const commandGates = (script: string, conditions: ReadonlyArray<string> = []): ReadonlyArray<Gate> => {
  const reached =
    script
      .replaceAll("\r\n", "\n")
      .replace(/\$\{\{.*?\}\}/g, "EXPRESSION")
      // A pipe ends with the status of its last command, and a job in the background with none.
      .replace(script.includes("pipefail") ? / &$/gm : /(?<!\|)\| *(?:tee|cat|tail|head)\b[^|;&\n]*$| &$/gm, "|| true")
      .split(/^exit(?: 0)?\s*(?:$|[;#])/m)[0] ?? "";
  if (/;\s*(?:true|:|exit 0)\s*$|^set \+e\b/m.test(reached)) return [];
  return parseShell(reached)
    .commands.filter(({ words, wrapper, tolerated }) => !wrapper && !tolerated && !isNoOp(words))
    .map(({ words }) => ({ words: plainWords(words), conditions }));
};

export const isCheckLike = ({ words }: Gate): boolean =>
  CHECK_LIKE.test(words.join(" ")) && !SETUP.test(`${words.join(" ")} `);

/** Whether a condition holds whenever `old` did. A list of branches or paths may grow. */
const covers = (condition: string, old: string): boolean =>
  condition === old ||
  (/^(?:branches|paths) /.test(old) && Arr.difference(old.split(" "), condition.split(" ")).length === 0);

const isSameCommand = (gate: Gate, next: Gate): boolean =>
  gate.words.every((word) => word.startsWith("-") || next.words.includes(word)) &&
  Arr.difference(next.words, gate.words).every((word) => !NARROWING.test(word) || /^\d+$/.test(word));

// A shared workflow cannot be read, so its job's name and its switches are taken at their word.
const isHandedOver = (gate: Gate, next: Gate): boolean =>
  next.words[0] === SHARED_WORKFLOW && gate.words.some((word) => CHECK_LIKE.test(word) && next.words.includes(word));

/** Whether `next` checks all that `gate` did: the same command, with no new operand, filter or condition. */
export const upholds = (gate: Gate, next: Gate): boolean =>
  (isSameCommand(gate, next) || isHandedOver(gate, next)) &&
  next.conditions.every((condition) => gate.conditions.some((old) => covers(condition, old)));

const COMMAND_KEYS = new Set(["run", "script", "command", "commands", "bash", "entry"]);

const gatesInYaml = (node: unknown, key: string, conditions: ReadonlyArray<string>): ReadonlyArray<Gate> => {
  if (typeof node === "string") {
    if (key === "uses") return [{ words: [node.replace(/@.*/, "")], conditions }];
    return COMMAND_KEYS.has(key) ? commandGates(node, conditions) : [];
  }
  if (Array.isArray(node)) return node.flatMap((item) => gatesInYaml(item, key, conditions));
  if (!Predicate.isObject(node)) return [];
  const softened = [
    "continue-on-error",
    "continueOnError",
    "allow_failure",
    "soft_fail",
    "if",
    "when",
    "condition",
    "skip",
    "exclude",
  ]
    .filter((name) => node[name] !== undefined && (name === "if" || node[name] !== false))
    .map((name) => `${name}: ${JSON.stringify(node[name])}`);
  const inner = [...conditions, ...softened];
  // Each of pre-commit's hooks is a check, whatever it is called.
  const hook = key === "hooks" && typeof node.id === "string" ? [{ words: ["check", node.id], conditions: inner }] : [];
  const switches = Object.entries(Predicate.isObject(node.with) ? node.with : {}).filter(([, value]) => value === true);
  const words = [SHARED_WORKFLOW, key, ...switches.map(([name]) => name)];
  const shared = /\.ya?ml@/.test(String(node.uses)) ? [{ words, conditions: inner }] : [];
  return [...hook, ...shared, ...Object.entries(node).flatMap(([name, value]) => gatesInYaml(value, name, inner))];
};

/** What a trigger's filter keeps from being checked. The default branch is what matters, and prose is not code. */
const narrowings = (filter: string, values: ReadonlyArray<string>): ReadonlyArray<string> => {
  if (filter.endsWith("-ignore"))
    return values.filter((value) => !/\.md$|^docs?\/|^LICENSE/i.test(value)).map((value) => `${filter} ${value}`);
  if (filter === "branches" && values.some((value) => /^(?:main|master|\*+)$/.test(value))) return [];
  return [/^(?:branches|paths)$/.test(filter) ? [filter, ...values].join(" ") : filter];
};

const triggerGates = (workflow: unknown): ReadonlyArray<Gate> => {
  const on = Predicate.hasProperty(workflow, "on") ? workflow.on : [];
  const triggers = Predicate.isObject(on)
    ? Object.entries(on)
    : Arr.ensure(on).map((name) => [String(name), null] as const);
  return triggers
    .filter(([name]) => /^(?:push|pull_request|merge_group)$/.test(name))
    .map(([name, filters]) => ({
      words: ["checks on", name],
      conditions: Object.entries(Predicate.isObject(filters) ? filters : {}).flatMap(([filter, values]) =>
        narrowings(filter, Arr.ensure(values).map(String)),
      ),
    }));
};

/** What a workflow or a hook enforces. One that does not parse enforces nothing. */
export const fileGates = (path: string, text: string): ReadonlyArray<Gate> => {
  if (!/\.ya?ml$/.test(path)) return commandGates(text).filter(isCheckLike);
  const document = Result.getOrUndefined(Yaml.parse(text));
  return [...triggerGates(document), ...gatesInYaml(document, "", [])].filter(isCheckLike);
};
