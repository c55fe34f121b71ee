import * as Effect from "effect/Effect";
import type { ButtonRef, CapturedButton, CapturedMessage, TelegramError } from "../../services/Telegram.ts";
import { notPressed } from "./guard.ts";
import { hazardOf } from "./hazards.ts";

export interface FoundButton {
  readonly messageId: number;
  readonly label: string;
  readonly ref: ButtonRef;
}

interface Offered {
  readonly message: CapturedMessage;
  readonly button: CapturedButton;
  /** Absent for a button that opens something. */
  readonly ref: ButtonRef | undefined;
}

const offeredBy = (message: CapturedMessage): Array<Offered> => [
  ...message.buttons.map((button) => {
    const { callbackData } = button;
    return { message, button, ref: callbackData === undefined ? undefined : { callbackData } };
  }),
  ...(message.keyboard ?? []).map((button) => ({
    message,
    button,
    ref: button.webAppUrl === undefined ? { key: button.text } : undefined,
  })),
];

const words = (label: string): string =>
  label
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();

const labels = (offered: ReadonlyArray<Offered>): string => offered.map(({ button }) => `"${button.text}"`).join(", ");

/** The button with a label, on the newest message that has one. Case, emoji and punctuation may be left out. */
export const findButton = (
  messages: ReadonlyArray<CapturedMessage>,
  label: string,
): Effect.Effect<FoundButton, TelegramError> => {
  const offers = messages.toSorted((a, b) => b.id - a.id).map(offeredBy);
  for (const offered of offers) {
    const exact = offered.filter(({ button }) => button.text === label);
    const alike = offered.filter(({ button }) => words(label) !== "" && words(button.text) === words(label));
    const [match, ...rivals] = exact.length > 0 ? exact : alike;
    if (!match) continue;
    if (rivals.length > 0) return Effect.fail(notPressed(`"${label}" could be any of ${labels([match, ...rivals])}`));
    if (!match.ref) return Effect.fail(notPressed(`"${label}" is neither a callback button nor a plain key`));
    return Effect.succeed({ messageId: match.message.id, label: match.button.text, ref: match.ref });
  }
  return Effect.fail(notPressed(`no button "${label}"; the bot offers ${labels(offers.flat()) || "none"}`));
};

/** The first callback button that confirms and is safe. */
export const findConfirmButton = (messages: ReadonlyArray<CapturedMessage>): FoundButton | undefined =>
  messages
    .flatMap(offeredBy)
    .flatMap(({ message, button, ref }) =>
      ref && "callbackData" in ref && /confirm|generate|✅/i.test(button.text) && !hazardOf(message, button)
        ? [{ messageId: message.id, label: button.text, ref }]
        : [],
    )[0];
