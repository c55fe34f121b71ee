import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Queue from "effect/Queue";
import * as Schema from "effect/Schema";
import type * as Scope from "effect/Scope";

export class TelegramError extends Schema.TaggedError<TelegramError>()("TelegramError", {
  reason: Schema.Literals([
    "NotAllowed",
    "Stopped",
    "NotPressed",
    "FloodWait",
    "Unreachable",
    "Unauthorized",
    "NotFound",
    "Rejected",
  ]),
  message: Schema.String,
  /** Telegram's own name for the error, such as `USER_IS_BLOCKED`. */
  code: Schema.optionalKey(Schema.String),
  /** How long a `FloodWait` lasts. */
  waitSeconds: Schema.optionalKey(Schema.Number),
}) {}

export const CapturedButton = Schema.Struct({
  text: Schema.String,
  url: Schema.optionalKey(Schema.String),
  webAppUrl: Schema.optionalKey(Schema.String),
  /** Base64. */
  callbackData: Schema.optionalKey(Schema.String),
  /** The parameter of a link that opens a Mini App. */
  startApp: Schema.optionalKey(Schema.String),
  /** Telegram marks the button as a payment, or as needing the account's password. */
  sensitive: Schema.optionalKey(Schema.Boolean),
});
export type CapturedButton = typeof CapturedButton.Type;

export const CapturedLink = Schema.Struct({
  text: Schema.optionalKey(Schema.String),
  url: Schema.String,
  startApp: Schema.optionalKey(Schema.String),
});
export type CapturedLink = typeof CapturedLink.Type;

export const MEDIA_KINDS = ["photo", "video", "audio", "document", "webpage", "other"] as const;

export const CapturedMedia = Schema.Struct({
  kind: Schema.Literals(MEDIA_KINDS),
  url: Schema.optionalKey(Schema.String),
  mime: Schema.optionalKey(Schema.String),
  fileName: Schema.optionalKey(Schema.String),
});
export type CapturedMedia = typeof CapturedMedia.Type;

export const CapturedMessage = Schema.Struct({
  id: Schema.Number,
  text: Schema.String,
  editCount: Schema.Number,
  /** Inline buttons, rows flattened. */
  buttons: Schema.Array(CapturedButton),
  links: Schema.Array(CapturedLink),
  media: Schema.optionalKey(CapturedMedia),
  /** The reply keyboard, rows flattened. */
  keyboard: Schema.optionalKey(Schema.Array(CapturedButton)),
  /** Shared by the messages of one album. */
  albumId: Schema.optionalKey(Schema.String),
});
export type CapturedMessage = typeof CapturedMessage.Type;

/** What a bot shows, outside the chat, in answer to a press. */
export const Toast = Schema.Struct({
  text: Schema.optionalKey(Schema.String),
  url: Schema.optionalKey(Schema.String),
  alert: Schema.optionalKey(Schema.Boolean),
});
export type Toast = typeof Toast.Type;

/** Something that the bot did in a chat. A streamed draft is `Typing`. */
export type BotAction =
  | { readonly _tag: "Posted" | "Edited"; readonly message: CapturedMessage }
  | { readonly _tag: "Deleted"; readonly ids: ReadonlyArray<number> }
  | { readonly _tag: "Typing" | "StoppedTyping" }
  | { readonly _tag: "Toast"; readonly toast: Toast };

/** `at` is the clock's time when the action became known. */
export type ChatUpdate = BotAction & { readonly at: number };

export interface Chat {
  /** The bot's actions from now until the scope closes, in order, each once. */
  readonly listen: Effect.Effect<Queue.Dequeue<ChatUpdate>, never, Scope.Scope>;
  /** Returns once listeners have all that has happened so far, so that silence is never a dead connection. */
  readonly catchUp: Effect.Effect<void, TelegramError>;
  /** Sends the text as it is, and gives the id of the new message. */
  readonly send: (text: string) => Effect.Effect<number, TelegramError>;
  /**
   * Presses a callback button, or a key of a reply keyboard, unless that is unsafe.
   * A toast arrives as an update, and a press that the bot leaves unanswered is no error.
   */
  readonly press: (messageId: number, button: ButtonRef) => Effect.Effect<void, TelegramError>;
}

export type ButtonRef = { readonly callbackData: string } | { readonly key: string };

export interface TelegramService {
  /** The name of the account that is logged in. */
  readonly account: Effect.Effect<string, TelegramError>;
  /** Refuses a peer that is not on the allowlist. */
  readonly open: (peer: string) => Effect.Effect<Chat, TelegramError>;
  /** Fails while the stop switch is on, as every send and press does. */
  readonly checkSwitch: Effect.Effect<void, TelegramError>;
}

/** A Telegram user account that talks to the bot under test. */
export class Telegram extends Context.Service<Telegram, TelegramService>()("mouser/Telegram") {}
