import { setTimeout as sleep } from "node:timers/promises";
import { modelServer } from "../../support/modelServer.ts";

export const audit = (status, why = "it is so") => `MOUSE_AUDIT\n- [${status}] req_1: ${why}\nEND_MOUSE_AUDIT`;
export const DONE = { text: audit("done") };
export const HANG = { hang: true };
export const bash = (command) => ({ calls: [["bash", { command }]] });

export const policy = (check) => ({ ".mouse/policy.json": JSON.stringify({ verify: { checks: { test: check } } }) });

/** A scripted model. `script` gets a conversation's first prompt and returns its replies, of which the last repeats. */
export const scripted = async (script) => {
  const server = await modelServer(({ messages, model }) => {
    const prompt = messages.find(({ role }) => role === "user").content;
    const replies = script(prompt, model);
    const reply = replies[messages.filter(({ role }) => role === "assistant").length] ?? replies.at(-1);
    return typeof reply === "function" ? reply() : reply;
  });
  return { ...server, env: { MERIS_BASE_URL: server.url, OPENAI_API_KEY: "dummy", MOUSE_MODEL: "scripted" } };
};

export const until = async (holds) => {
  while (!holds()) await sleep(20);
};

export const branches = (repo) =>
  repo.sh("git for-each-ref --format='%(refname:short)' 'refs/heads/mouser/*'").split("\n").filter(Boolean);

/** The files that a branch's last commit changes. */
export const changedOn = (repo, branch) =>
  repo.sh(`git diff-tree -r --name-only --no-commit-id ${branch}`).split("\n").filter(Boolean);

/** Copies that are still on disk, or on git's list. */
export const leftovers = (repo) =>
  repo.sh('find "$MOUSE_HOME" -path "*/copies/*" -prune; git worktree list 2>/dev/null | tail -n +2');
