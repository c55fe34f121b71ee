import type { Action } from "../../services/Policy.ts";
import { parseShell, type ShellCommand } from "../shell/parse.ts";
import { oneLine } from "../text/clip.ts";
import { baseName } from "../text/paths.ts";
import { matchesPattern, type PermissionRule } from "./permissions.ts";

export interface Ruling {
  readonly action: Action;
  /** What it is about, and why, for the model. */
  readonly because: string;
}

export const STRICTNESS: Readonly<Record<Action, number>> = { allow: 0, ask: 1, deny: 2 };

// These change who runs a command or fetch it first, so an allow list must name them too.
const OWN_RIGHT = new Set(["sudo", "doas", "su", "npx"]);
const GIT_VALUE_OPTIONS = new Set(["-C", "-c", "--git-dir", "--work-tree", "--namespace"]);

/** `/usr/bin/git -C x push` is `git push`. */
const plainly = ([program = "", ...rest]: ReadonlyArray<string>): ReadonlyArray<string> => {
  let at = 0;
  while (baseName(program) === "git" && rest[at]?.startsWith("-")) at += GIT_VALUE_OPTIONS.has(rest[at] ?? "") ? 2 : 1;
  return [baseName(program), ...rest.slice(at)];
};

/** Whether `rm x -f -r` has the flags of a pattern such as `rm -rf *`. */
const hasFlagsOf = (pattern: string, words: ReadonlyArray<string>): boolean => {
  const [, lead, flags = ""] = /^([\w ]+) -([a-zA-Z]+) ?\*$/.exec(pattern) ?? [];
  const letters = words
    .flatMap((word) => /^-([a-zA-Z]+)$|^--([rf])(?:ecursive|orce)$/.exec(word)?.slice(1) ?? [])
    .join("")
    .replace("R", "r");
  return (
    lead !== undefined &&
    `${words.join(" ")} `.startsWith(`${lead} `) &&
    [...flags].every((flag) => letters.includes(flag))
  );
};

const applies = ([pattern, action]: PermissionRule, { words, literalWords }: ShellCommand): boolean => {
  if (matchesPattern(pattern, words.join(" "))) return true;
  // Only what restricts looks through other spellings: `./evil/git status` is not allowed as `git status`.
  if (action === "allow") return false;
  const known = `${plainly(words.slice(0, literalWords)).join(" ")} `;
  const couldBe = literalWords < words.length && pattern.startsWith(known) && /^\w/.test(pattern.slice(known.length));
  return couldBe || matchesPattern(pattern, plainly(words).join(" ")) || hasFlagsOf(pattern, plainly(words));
};

/** Holds each command of a line to the rules. The strictest answer stands for the line. */
export const ruleOnShell = (rules: ReadonlyArray<PermissionRule>, line: string): Ruling => {
  const allowed: Ruling = { action: "allow", because: "" };
  const strictest = (rulings: ReadonlyArray<Ruling>): Ruling =>
    rulings.reduce((worst, next) => (STRICTNESS[next.action] > STRICTNESS[worst.action] ? next : worst), allowed);
  if (rules.every(([, action]) => action === "allow")) return allowed;

  const { commands, opaque } = parseShell(line);
  const matched = commands.map((command) => ({ command, rule: rules.find((rule) => applies(rule, command)) }));
  const vouched = matched.filter(({ command, rule }) => command.wrapper && rule?.[1] === "allow" && rule[0] !== "*");
  const rulings = matched.flatMap(({ command: { words, wrapper }, rule: [pattern, action] = ["*", "allow"] }) => {
    const text = words.join(" ");
    const transparent = (wrapper && !OWN_RIGHT.has(baseName(words[0] ?? ""))) || words[0] === "cd";
    const isVouched = vouched.some(({ command }) => command.words.join(" ").endsWith(` ${text}`));
    if (pattern === "*" && (transparent || isVouched)) return [];
    return [
      {
        action,
        because: `\`${oneLine(text, 100)}\` ${pattern === "*" ? "is not among the allowed commands" : `falls under the rule \`${pattern}\``}`,
      },
    ];
  });
  // A line that cannot be read could be anything, and one with no command can still redirect.
  const unknown = rules
    .filter(([pattern]) => opaque || (commands.length === 0 && pattern === "*"))
    .map(([, action]) => ({
      action,
      because: "the line does not parse or computes its command; write the command out plainly",
    }));
  return strictest([...rulings, ...unknown]);
};
