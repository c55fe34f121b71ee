import * as Predicate from "effect/Predicate";
import * as Redacted from "effect/Redacted";
import { ModelError } from "../../services/Model.ts";
import { classifyInferenceFailure, isSpentQuota } from "../failures.ts";
import { oneLine } from "../text/clip.ts";
import { printable } from "../text/printable.ts";
import type { Route } from "./route.ts";

type Reason = ModelError["reason"];

/** An error that a provider sent, as an HTTP response or inside a stream. */
export interface Refusal {
  readonly status?: number | undefined;
  readonly body: unknown;
  readonly retryAfterMs?: number | undefined;
}

const OVERFLOW =
  /context[ _-](?:length|window|size|limit)|(?:prompt|input) is too long|request[ _]too[ _]large|maximum prompt length|input token count|reduce the length of|exceeded model token limit/i;
const SPEND_LIMIT = /spend_limit_reached|billing_error|reached your specified [\w ]*usage limits/i;
const BAD_KEY = /authentication_error|permission_error|invalid_api_key|api key not valid|incorrect api key/i;

const reasonOf = (status: number | undefined, text: string): Reason => {
  if (status === 401) return "Auth";
  if (status === 402 || isSpentQuota(text) || SPEND_LIMIT.test(text)) return "Quota";
  if (status === 403) return "Auth";
  if (status === 408 || status === 409 || status === 429) return "Transient";
  if (status === 404 || status === 405 || (status !== undefined && status < 400)) return "ModelRoute";
  // Local servers report an overflow as 500.
  if (status === 413 || OVERFLOW.test(text)) return "ContextOverflow";
  if (status !== undefined && status >= 500) return "Transient";
  if (BAD_KEY.test(text)) return "Auth";
  if (status === undefined && !text.includes("invalid_request_error")) return "Transient";
  return classifyInferenceFailure(text) === "model_route" ? "ModelRoute" : "Rejected";
};

const adviceFor = (reason: Reason, route: Route): string =>
  ({
    Auth: `${route.key ? "Check" : "Set"} ${route.keyVariable}.`,
    Quota: "Add credit to the account, or raise its limit.",
    ModelRoute: `Check the model's name (${route.model}) and the base URL (${route.baseUrl}).`,
    ContextOverflow: "The conversation does not fit the model's window.",
    Transient: "",
    Rejected: "",
  })[reason];

// A placeholder such as "x" is no secret, and masking it would garble the message.
const withoutKey = (text: string, { key }: Route): string =>
  key && Redacted.value(key).length >= 8 ? text.replaceAll(Redacted.value(key), "[redacted]") : text;

/** Names the provider, what happened and the fix. `what` may quote the provider, which may quote the key. */
export const modelError = (route: Route, reason: Reason, what: string, retryAfterMs?: number): ModelError => {
  const account = oneLine(printable(withoutKey(what, route)), 500).replace(/[.:]$/, "");
  return new ModelError({
    reason,
    message: `${route.provider} at ${new URL(route.baseUrl).host} ${account}. ${adviceFor(reason, route)}`.trim(),
    ...(retryAfterMs === undefined ? {} : { retryAfterMs }),
  });
};

const field = (value: unknown, name: string): unknown => (Predicate.hasProperty(value, name) ? value[name] : undefined);

const wordsOf = (body: unknown): string => {
  if (typeof body === "string") return body;
  // OpenRouter keeps the upstream provider's own words in `metadata.raw`.
  const inner =
    field(body, "error") ?? field(field(body, "metadata"), "raw") ?? field(body, "message") ?? field(body, "detail");
  return inner == null ? (JSON.stringify(body) ?? "") : wordsOf(inner);
};

export const refusalError = (route: Route, { status, body, retryAfterMs }: Refusal): ModelError => {
  const code = field(field(body, "error"), "code");
  const effective = status ?? (typeof code === "number" && code >= 400 && code < 600 ? code : undefined);
  const what =
    status !== undefined && status < 400
      ? `answered ${status}, a redirect, which is not followed with a key`
      : `answered ${effective ?? "with an error"}: ${wordsOf(body)}`;
  return modelError(route, reasonOf(effective, JSON.stringify(body) ?? ""), what, retryAfterMs);
};

/** A failure below HTTP. A certificate that is not trusted will not mend by itself. */
export const connectionError = (route: Route, error: unknown): ModelError => {
  const cause = field(error, "cause");
  if (cause !== undefined) return connectionError(route, cause);
  const code = String(field(error, "code") ?? "");
  const reason = /CERT|UNABLE_TO_VERIFY|EPROTO/.test(code) ? "ModelRoute" : "Transient";
  return modelError(route, reason, `could not be reached: ${field(error, "message") || code}`);
};

/** Reads `retry-after-ms`, or `Retry-After` in seconds or as a date. */
export const retryAfterMs = (header: (name: string) => string | null, now: number): number | undefined => {
  const amount = (text: string | null): number => (text?.trim() ? Number(text) : Number.NaN);
  const after = header("retry-after");
  const wait = [amount(header("retry-after-ms")), amount(after) * 1000, Date.parse(after ?? "") - now].find(
    Number.isFinite,
  );
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
};
