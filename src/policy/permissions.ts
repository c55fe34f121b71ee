import { escape as escapeRegExp } from "effect/RegExp";
import type { Action, PermissionEntry, Permissions } from "../../services/Policy.ts";

export type PermissionRule = readonly [glob: string, action: Action];

/** An entry's rules in order. The earliest that matches decides. */
export const permissionRulesForTool = (entry: PermissionEntry | undefined): ReadonlyArray<PermissionRule> => {
  if (entry === undefined) return [];
  return typeof entry === "string" ? [["*", entry]] : Object.entries(entry);
};

export const CATEGORIES = ["read", "edit", "write", "glob", "grep", "git", "mcp", "bash"] as const;
export type Category = (typeof CATEGORIES)[number];

/** The patterns that a Meris list such as `["Read", "Bash(git *)"]` has for one category. */
const patternsFor = (category: Category, list: ReadonlyArray<string>): Array<string> =>
  list.flatMap((rule) => {
    const [, name = "", pattern = "*"] = /^\s*(\w+)\s*(?:\((.*)\))?\s*$/s.exec(rule) ?? [];
    return name.toLowerCase() === category ? [pattern.trim()] : [];
  });

/** Both rule syntaxes as one list in which the earliest match decides. With no match, the action is allowed. */
export const rulesFor = (permissions: Permissions, category: Category): ReadonlyArray<PermissionRule> => {
  const { allow = [], deny = [] } = permissions;
  const entry = category === "bash" || category === "write" || category === "edit" ? permissions[category] : undefined;
  const rules = [
    ...patternsFor(category, deny).map((glob): PermissionRule => [glob, "deny"]),
    ...permissionRulesForTool(entry),
    ...patternsFor(category, allow).map((glob): PermissionRule => [glob, "allow"]),
    ...(allow.length > 0 ? [["*", "deny"] as const] : []),
  ];
  // A rule that was pasted from a web page must not miss every command for its no-break space.
  return category === "bash" ? rules.map(([glob, action]) => [glob.replaceAll("\u00a0", " "), action]) : rules;
};

/** `*` is any text and `?` any character. A pattern that ends in ` *` also matches the bare command. */
export const matchesPattern = (pattern: string, text: string): boolean => {
  const [first = "", ...rest] = pattern.replace(/:\*$/, " *").replaceAll("**/", "*").split("*");
  if (/[ :]\*$/.test(pattern) && matchesPattern(pattern.slice(0, -2), text)) return true;
  // Each piece takes its earliest place, so no input can make this backtrack.
  const finder = (piece: string, end: string): RegExp =>
    new RegExp(escapeRegExp(piece).replaceAll("\\?", ".") + end, "s");
  if (rest.length === 0) return new RegExp(`^${finder(first, "$").source}`, "s").test(text);
  if (finder(first, "").exec(text)?.index !== 0) return false;
  let left = text.slice(first.length);
  return rest.every((piece, at) => {
    const found = finder(piece, at === rest.length - 1 ? "$" : "").exec(left);
    left = left.slice((found?.index ?? 0) + piece.length);
    return found !== null;
  });
};

/** The action of the earliest rule that matches any of these spellings of a command or a path. */
export const actionFor = (rules: ReadonlyArray<PermissionRule>, ...spellings: ReadonlyArray<string>): Action =>
  rules.find(([pattern]) => spellings.some((text) => matchesPattern(pattern, text)))?.[1] ?? "allow";
