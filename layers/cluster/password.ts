import * as Rec from "effect/Record";
import * as Result from "effect/Result";
import type { Environment } from "../workspace/variables.ts";

export const DATABASE_VARIABLE = "MOUSE_DATABASE_URL";

export interface Withheld {
  /** Removes every variable that holds the password. */
  readonly env: Environment;
  /** Has the password masked as a key is, both as it is and as a URL spells it. */
  readonly mask: Environment;
}

const unescaped = (text: string): string =>
  Result.getOrElse(
    Result.try(() => decodeURIComponent(text)),
    () => text,
  );

/** Keeps the database's password from commands. A password such as `postgres` is no reason to drop `PATH`. */
export const withholding = (environment: Environment, password: string | undefined): Withheld => {
  const holdsPassword = (value: string, name: string): boolean =>
    value === password
      ? /pass|pw|secret/i.test(name) || value.length >= 12
      : [`:${password}@`, `password=${password}`].some((form) =>
          [value, unescaped(value)].some((text) => text.includes(form)),
        );
  const holders = Rec.filter(
    environment,
    (value = "", name) =>
      name === DATABASE_VARIABLE || name === "PGPASSWORD" || (password !== undefined && holdsPassword(value, name)),
  );
  return {
    env: Rec.map(holders, () => undefined),
    mask: { LLM_API_KEY: password, LLM_AUTH_TOKEN: password && encodeURIComponent(password) },
  };
};
