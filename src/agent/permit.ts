import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Semaphore from "effect/Semaphore";
import type { ApproverService } from "../../services/Approver.ts";
import type { Policy } from "../../services/Policy.ts";
import { actionFor, rulesFor } from "../policy/permissions.ts";
import { type Ruling, ruleOnShell, STRICTNESS } from "../policy/shellRules.ts";
import { parseShell } from "../shell/parse.ts";
import { type PreparedCall, refuse, type Tool, type ToolFailure } from "./tools/tool.ts";

/** Decides whether a prepared call may go ahead. */
export type Permit = (tool: Tool, call: PreparedCall, repeats: boolean) => Effect.Effect<void, ToolFailure>;

const ruleOn = ({ permissions }: Policy, tool: Tool, { command, subjects = [] }: PreparedCall): Ruling => {
  const rules = rulesFor(permissions, tool.category);
  if (command !== undefined) return ruleOnShell(rules, command);
  return { action: actionFor(rules, "", ...subjects), because: `${tool.name} ${subjects[0] ?? ""}`.trim() };
};

/** "Always" covers one tool, and for the shell only the same programs. */
const scopeOf = (tool: Tool, { command }: PreparedCall): string => {
  if (command === undefined) return tool.name;
  const { commands, opaque } = parseShell(command);
  return opaque
    ? command
    : Arr.dedupe(commands.map(({ words }) => words[0]))
        .sort()
        .join(", ");
};

/** With `approveAll`, whatever could change something is put to the approver, as if the policy said `ask`. */
export const makePermit = (policy: Policy, approver: ApproverService, approveAll: boolean): Permit => {
  const always = new Set<string>();
  const oneAtATime = Semaphore.makeUnsafe(1);
  return Effect.fnUntraced(function* (tool, call, repeats) {
    const own = ruleOn(policy, tool, call);
    const looping: Ruling = {
      action: policy.permissions.doom_loop ?? "allow",
      because: "it is the same call for the third time running",
    };
    const { action, because } = repeats && STRICTNESS[looping.action] > STRICTNESS[own.action] ? looping : own;
    if (action === "deny") return yield* refuse(`Denied by the policy: ${because}. Do not try to get round this.`);
    if (action === "allow" && !(approveAll && (tool.effect === "writes" || tool.effect === "commands"))) return;

    const scope = scopeOf(tool, call);
    if (always.has(`${tool.name} ${scope}`)) return;
    const preview = yield* call.preview ?? Effect.succeed(because);
    const answer = yield* oneAtATime.withPermit(approver.ask({ tool: tool.name, preview, scope }));
    if (answer === "always") always.add(`${tool.name} ${scope}`);
    if (answer === "no")
      return yield* refuse(
        "This needs the user's approval, which was not given. Go on without it, or say that you are blocked.",
      );
  });
};
