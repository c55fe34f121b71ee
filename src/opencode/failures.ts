import type { EngineError } from "../../services/Engine.ts";
import { classifyInferenceFailure, isSpentQuota } from "../failures.ts";
import { splitLines } from "../text/bytes.ts";
import { printable } from "../text/printable.ts";
import type { ErrorDetail } from "./lines.ts";

export interface Failure {
  readonly reason: EngineError["reason"];
  readonly message: string;
  /** Neither another attempt nor another turn can help. */
  readonly fatal: boolean;
  /** Names the entry in OpenCode's log that holds the cause. */
  readonly ref?: string | undefined;
}

export const fatal = (reason: Failure["reason"], message: string): Failure => ({ reason, message, fatal: true });
export const passing = (reason: Failure["reason"], message: string): Failure => ({ reason, message, fatal: false });

export const spentQuota = (message: string): Failure => fatal("Auth", `the provider's quota is spent: ${message}`);

const BAD_KEY =
  /(?:invalid|incorrect|missing)[ _-]+(?:x-)?api[ _-]?key|api[ _-]?key (?:is )?(?:missing|invalid|not valid)/i;

/** Sorts an error by its status code where it has one, and else by its text. */
export const failureOf = ({ name = "", data = {}, ...error }: ErrorDetail): Failure => {
  const message = data.message ?? error.message ?? (name || "unknown error");
  const text = `${name} ${message} ${data.responseBody ?? ""}`;
  const status = data.statusCode ?? 0;
  if (status === 402 || isSpentQuota(text)) return spentQuota(message);
  if (status === 401 || status === 403 || name === "ProviderAuthError" || BAD_KEY.test(text)) {
    return fatal("Auth", `the provider refused the key: ${message}`);
  }
  const kind = classifyInferenceFailure(`${name} ${message}`);
  if (data.isRetryable || status === 429 || status >= 500 || kind === "transient") return passing("Transient", message);
  return kind === "model_route" ? fatal("ModelRoute", message) : passing("Failed", message);
};

/** OpenCode calls some errors, such as an unknown model, "unexpected", and tells only its log what they were. */
export const explained = (failure: Failure, log: string): Failure => {
  const entry = failure.ref && splitLines(log).find((line) => line.includes(` ref=${failure.ref} `));
  const message = entry && / error="((?:[^"\\]|\\.)*)"/.exec(entry)?.[1];
  return message ? failureOf({ message }) : failure;
};

/** What OpenCode said on standard error, less its log. */
export const complaintIn = (stderr: string): string =>
  printable(stderr)
    .replace(/^timestamp=.*$/gm, "")
    .trim();
