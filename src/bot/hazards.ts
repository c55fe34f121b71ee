import * as Base64 from "effect/encoding/Base64";
import * as Result from "effect/Result";
import type { CapturedButton, CapturedMessage } from "../../services/Telegram.ts";

const anyOf = (...patterns: ReadonlyArray<string>): RegExp => new RegExp(patterns.join("|"), "iu");

const word = (pattern: string): string => `(?<!\\p{L})(?:${pattern})(?!\\p{L})`;

const CURRENCY = "usd[tc]?|eur|gbp|rub|ton|btc|eth|sol|xtr|stars?|dollars?|euros?|руб\\p{L}*";

/** Money, property or access changes hands. */
const COMMITS = anyOf(
  "wallet|swap|transfer|withdraw|always|authori[sz]|purchas|checkout|invoice|subscri|top[ -]?up|deposit|donat",
  word("pay(?:s|ing|ments?|outs?|now|pal)?|buy\\p{L}*|sell(?:ing)?|stake|grant|allow|approve|(?:sign|log)[ -]?in"),
  `\\p{Sc} ?\\d|\\d ?(?:\\p{Sc}|⭐|(?:${CURRENCY})(?!\\p{L}))|⭐ ?\\d|[💳💰💸🛒]`,
  "купи|покуп|оплат|плати|платеж|перевест|кошел|вывод|вывест|обмен|пополн|подписк|авториз|разреш|всегда",
  "compra|paga[rm]|siempre|sempre|autori[sz]|kaufen|bezahl|überweis|achet|toujours",
  word("payer|immer"),
  "购买|購買|支付|付款|转账|授权|購入|支払|送金|구매|결제|송금",
);

/** Words that may commit the user, and that also stand in harmless prose such as "Send me a photo". */
const MAY_COMMIT = anyOf("send|connect|auth|отправ|подключ", word("order|upgrade|renew|tip|sign"));

const AGREES = anyOf(
  "confirm|generate|accept|agree|continue|proceed|submit|подтвер|продолж|[✅✔☑👍\\d]",
  word("yes|yeah|yep|ok|okay|sure|go|do it|next|done|да|sí|si|oui|ja"),
);

const WAY_OUT = /^[^\p{L}\d✅✔☑👍]*(?:back|cancel|close|no|help|(?:main )?menu|назад|отмена)[^\p{L}\d✅✔☑👍]*$/iu;

// Styled letters and invisible characters would hide a word.
const plain = (text: string): string => text.normalize("NFKC").replace(/[\p{Cf}\p{Variation_Selector}]/gu, "");

const find = (pattern: RegExp, text: string): string | undefined => pattern.exec(plain(text))?.[0];

/** Why a button must never be pressed, if there is a reason. */
export const hazardOf = (message: CapturedMessage, button: CapturedButton): string | undefined => {
  if (button.sensitive) return "Telegram marks it as a payment or as needing the password";
  const label = plain(button.text);
  const inLabel = find(COMMITS, label) ?? find(MAY_COMMIT, label);
  if (inLabel) return `its label says "${inLabel}"`;
  if (WAY_OUT.test(label)) return undefined;
  const inData = find(
    COMMITS,
    Result.getOrElse(Base64.decodeString(button.callbackData ?? ""), () => ""),
  );
  if (inData) return `its callback data says "${inData}"`;
  const inText = find(COMMITS, message.text) ?? (AGREES.test(label) ? find(MAY_COMMIT, message.text) : undefined);
  return inText && `its message says "${inText}"`;
};
