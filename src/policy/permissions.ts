import type { Action, PermissionEntry, Permissions } from "../../services/Policy.ts";

export type PermissionRule = readonly [glob: string, action: Action];

/** An entry's rules in order. The earliest that matches decides. */
export const permissionRulesForTool = (entry: PermissionEntry | undefined): ReadonlyArray<PermissionRule> => {
  if (entry === undefined) return [];
  return typeof entry === "string" ? [["*", entry]] : Object.entries(entry);
};

export type Category = "read" | "edit" | "write" | "glob" | "grep" | "git" | "mcp" | "bash";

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
  return [
    ...patternsFor(category, deny).map((glob): PermissionRule => [glob, "deny"]),
    ...permissionRulesForTool(entry),
    ...patternsFor(category, allow).map((glob): PermissionRule => [glob, "allow"]),
    ...(allow.length > 0 ? [["*", "deny"] as const] : []),
  ];
};
