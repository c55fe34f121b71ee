import * as Arr from "effect/Array";
import * as Equal from "effect/Equal";
import * as Rec from "effect/Record";
import type { Mode } from "../../services/Engine.ts";
import type { Action, PermissionEntry, Policy } from "../../services/Policy.ts";
import { type PermissionRule, rulesFor } from "../policy/permissions.ts";

/** By tool. In OpenCode the last match decides, among the tools as well as among a tool's patterns. */
export type OpenCodePermission = Readonly<Record<string, PermissionEntry>>;

type Rules = ReadonlyArray<PermissionRule>;

// OpenCode's own default for reading, which a rule of ours would otherwise replace.
const ENV_FILES: Rules = [
  ["*.env.example", "allow"],
  ["*.env.*", "ask"],
  ["*.env", "ask"],
];

/** The rules that can ever be the first to match. */
const reachable = (rules: Rules): Rules => {
  const catchAll = rules.findIndex(([pattern]) => pattern === "*");
  return Arr.dedupeWith(catchAll < 0 ? rules : rules.slice(0, catchAll + 1), ([a], [b]) => a === b);
};

export const restricts = (rules: Rules): boolean => reachable(rules).some(([, action]) => action !== "allow");

/** Turns rules in which the first match decides into an entry in which the last does. */
const turnedRound = (rules: Rules, otherwise: Action = "allow"): PermissionEntry => {
  const entry = Object.fromEntries(reachable([...rules, ["*", otherwise]]).toReversed());
  return Rec.size(entry) === 1 ? (entry["*"] ?? otherwise) : entry;
};

/** OpenCode knows only `?` and a `*` that crosses folders, so one glob may take several of its patterns. */
const wildcards = (glob: string): ReadonlyArray<string> => {
  const [, before, choices, after] = /^(.*?)\{([^{}]*,[^{}]*)\}(.*)$/s.exec(glob) ?? [];
  if (choices) return choices.split(",").flatMap((choice) => wildcards(`${before}${choice}${after}`));
  if (glob.includes("**/")) return ["", "*/"].flatMap((folders) => wildcards(glob.replace("**/", folders)));
  return [glob.replace(/^\.\//, "").replace(/\/$/, "/*").replace(/\*+/g, "*")];
};

const pathRules = (rules: Rules): Rules =>
  rules.flatMap(([glob, action]) => {
    // A restriction on a bare name holds in every folder.
    const anywhere = action !== "allow" && !/^\*|\//.test(glob);
    return wildcards(anywhere ? `**/${glob}` : glob).map((pattern): PermissionRule => [pattern, action]);
  });

/** OpenCode has one permission for editing and writing. Where the two differ, every restriction of either holds. */
const stricter = (edit: Rules, write: Rules): Rules => {
  if (!restricts(write) || Equal.equals(edit, write)) return edit;
  if (!restricts(edit)) return write;
  const both = [...reachable(edit), ...reachable(write)];
  return ["deny", "ask"].flatMap((level) => both.filter(([, action]) => action === level));
};

export const bashEntry = (policy: Policy, otherwise?: Action): PermissionEntry =>
  turnedRound(rulesFor(policy.permissions, "bash"), otherwise);

export const editEntry = ({ permissions, blockedPaths }: Policy, otherwise?: Action): PermissionEntry =>
  turnedRound(
    pathRules([
      ...blockedPaths.map((glob): PermissionRule => [glob, "deny"]),
      ...stricter(rulesFor(permissions, "edit"), rulesFor(permissions, "write")),
    ]),
    otherwise,
  );

/** Whether OpenCode's MCP servers may start. Their tools can change things, and rules cannot tell them apart. */
export const allowsMcp = (policy: Policy, mode: Mode): boolean =>
  mode === "run" && !restricts(rulesFor(policy.permissions, "mcp"));

/** All that an agent may do in a mode. */
export const permissionFor = (policy: Policy, mode: Mode): OpenCodePermission => {
  if (mode === "review") return { "*": "deny" };
  const { permissions } = policy;
  const looking = {
    read: turnedRound([...pathRules(rulesFor(permissions, "read")), ...ENV_FILES]),
    glob: turnedRound(rulesFor(permissions, "glob")),
    grep: turnedRound(rulesFor(permissions, "grep")),
    doom_loop: permissions.doom_loop ?? "allow",
  };
  if (mode !== "run") return { "*": "deny", ...looking };
  // A subagent would run under permissions of its own.
  const off = { webfetch: "deny", websearch: "deny", task: "deny", skill: "deny" } as const;
  return { ...looking, edit: editEntry(policy), bash: bashEntry(policy), ...off };
};
