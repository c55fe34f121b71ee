import * as Cause from "effect/Cause";
import { makeRedact } from "../../src/secrets.ts";
import { printable } from "../../src/text/printable.ts";

/** What the user is told of a failure, with no key and no control character in it. */
export const failureText = (cause: Cause.Cause<Error>): string => {
  const message = Cause.hasDies(cause)
    ? `internal error: ${Cause.pretty(cause)}`
    : (Cause.squash(cause) as Error).message;
  return printable(makeRedact(process.env)(message));
};
