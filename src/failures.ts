import * as Formatter from "effect/Formatter";

export type InferenceFailure = "transient" | "model_route" | "other";

const TRANSIENT =
  /\b(?:429|502|503)\b|rate[ _-]?limit|too many requests|overload|econnreset|etimedout|time[ _-]?out|timed out|(?:service|temporar\w*)[ _-]+(?:is )?unavailab|try again|retry/i;
const MODEL_ROUTE =
  /(?:missing|invalid|unknown|unsupported|unavailable|no such)[ _-]+model|model.{0,80}?(?:not[ _-]?found|does not exist|not (?:supported|available)|missing|invalid|unknown|unsupported|unavailable)|model[ _-]id/i;

/** Sorts a failure by its text, for agents that report nothing better. Prefer a status code where there is one. */
export const classifyInferenceFailure = (message: string, raw: unknown = ""): InferenceFailure => {
  const text = `${message}\n${typeof raw === "string" ? raw : Formatter.format(raw)}`;
  if (TRANSIENT.test(text)) return "transient";
  return MODEL_ROUTE.test(text) ? "model_route" : "other";
};

/** Providers report an empty account with the same 429 as a rate limit, and only the text tells them apart. */
export const isSpentQuota = (text: string): boolean =>
  /insufficient[ _-]?(?:quota|balance|credits?|funds)|exceeded your current quota|credit balance is too low|billing[ _-]hard[ _-]limit|out of credits/i.test(
    text,
  );
