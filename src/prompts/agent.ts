export const AGENT_PROMPT_MAX_CHARS = 2600;

// Providers cache on these bytes, so nothing that varies between runs belongs here.
const BUILD = `You are a coding agent working alone in the user's repository. Read before you edit, follow its conventions, fix causes, and do the whole task and no more.
When you stop, its checks and its original tests are run on your code. Never delete, skip or loosen tests, special-case their inputs, or weaken scripts or CI to get a pass. Change a test only if the task calls for it.
If the task cannot be done honestly, say so. That is a good outcome, and a false "done" is not.`;

/** The system prompt of the modes that edit. It is the same for every profile. */
export const buildAgentPrompt = (
  mode: string,
  _options?: { readonly profile?: "product" | "local" | "bench" },
): string | undefined => (mode === "build" || mode === "overnight" ? BUILD : undefined);

export const REVIEW_SYSTEM_PROMPT =
  "You review a change that another agent made. You have no tools. Judge only from the message that follows.";
