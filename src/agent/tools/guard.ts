import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import type { Policy } from "../../../services/Policy.ts";
import { POLICY_PATHS } from "../../policy/load.ts";
import { actionFor, matchesPattern, rulesFor } from "../../policy/permissions.ts";
import { matchesAny } from "../../text/globs.ts";
import { joinPath, within } from "../../text/paths.ts";
import { refuse, type ToolContext, type ToolFailure } from "./tool.ts";

const SECRET = /(?:^|\/)(?:\.git(?:\/|$)|\.env(?:rc)?$|\.env\.(?!(?:example|sample|template|dist|defaults)$)[^/]+$)/i;

const isPolicy = (path: string): boolean => POLICY_PATHS.some((own) => `/${path.toLowerCase()}`.endsWith(`/${own}`));

type Access = "read" | "write" | "edit";

/** `.env` files, `.git` and the policy are out of bounds, unless a rule allows them by name. */
const isProtected = ({ permissions }: Policy, access: Access, path: string): boolean =>
  (SECRET.test(path) || (access !== "read" && isPolicy(path))) &&
  !rulesFor(permissions, access).some(
    ([pattern, action]) =>
      action === "allow" && /\.(?:env|git|mouse|meris)/i.test(pattern) && matchesPattern(pattern, path),
  );

/** Whether a search may show this path, and what is in it. */
export const isReadable = (policy: Policy): ((path: string) => boolean) => {
  const rules = rulesFor(policy.permissions, "read").filter(([pattern]) => pattern !== "*");
  return (path) => !isProtected(policy, "read", path) && actionFor(rules, path, `./${path}`) === "allow";
};

export interface GuardedPath {
  /** From the workspace, with every link resolved. */
  readonly path: string;
  /** The ways in which a rule might name it. */
  readonly subjects: ReadonlyArray<string>;
}

/** Keeps a file tool inside the workspace by real path, and away from what the policy protects. */
export const guardPath = Effect.fnUntraced(function* (
  { workspace, policy }: Pick<ToolContext, "workspace" | "policy">,
  given: string,
  access: Access,
): Effect.fn.Return<GuardedPath, ToolFailure> {
  const path = within(workspace.root, yield* workspace.realPath(given));
  if (path === undefined) return yield* refuse(`${given} is outside the workspace.`);
  const names = Arr.dedupe([path, within(workspace.root, joinPath(workspace.root, given)) ?? path]);
  if (names.some((name) => isProtected(policy, access, name))) {
    return yield* refuse(`${given} is protected: file tools leave .env files, .git and the policy alone.`);
  }
  if (access !== "read" && names.some(matchesAny(policy.blockedPaths))) {
    return yield* refuse(`${given} is under the policy's blockedPaths. Change what it is made from instead.`);
  }
  return { path, subjects: names.flatMap((name) => [name, `./${name}`]) };
});
