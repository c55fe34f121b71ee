import * as Base64 from "effect/encoding/Base64";
import * as Schema from "effect/Schema";
import type { CapturedButton, CapturedLink, CapturedMedia, CapturedMessage } from "../../services/Telegram.ts";
import { maybe } from "./records.ts";

// These read the objects of teleproto and of GramJS by their shape, so that neither library has to be loaded.

const Action = Schema.Struct({
  className: Schema.String,
  url: maybe(Schema.String),
  data: maybe(Schema.Uint8Array),
  requiresPassword: maybe(Schema.Boolean),
});

// GramJS has a class for each kind of button. teleproto has one, with the kind in `type`.
const Button = Schema.Struct({ ...Action.fields, text: Schema.String, type: maybe(Action) });

const isMarkup = Schema.is(
  Schema.Struct({ className: Schema.String, rows: Schema.Array(Schema.Struct({ buttons: Schema.Array(Button) })) }),
);

const isEntity = Schema.is(
  Schema.Struct({
    className: Schema.Literals(["MessageEntityUrl", "MessageEntityTextUrl"]),
    offset: Schema.Number,
    length: Schema.Number,
    url: maybe(Schema.String),
  }),
);

const isMedia = Schema.is(
  Schema.Struct({
    className: Schema.String,
    webpage: maybe(Schema.Struct({ url: maybe(Schema.String) })),
    document: maybe(
      Schema.Struct({
        mimeType: maybe(Schema.String),
        attributes: maybe(Schema.Array(Schema.Struct({ fileName: maybe(Schema.String) }))),
      }),
    ),
  }),
);

const MINI_APP_LINK =
  /^(?:tg:|(?:https?:\/\/)?(?:[\w-]+\.)?(?:t|telegram)\.me\/).*?[?&]startapp(?:=([^&#]*))?(?:[&#]|$)/i;

const startAppOf = (url: string): { readonly startApp?: string } => {
  const match = MINI_APP_LINK.exec(url);
  return match ? { startApp: match[1] ?? "" } : {};
};

const captureButton = (button: typeof Button.Type): CapturedButton => {
  const { className, url, data, requiresPassword } = button.type ?? button;
  return {
    text: button.text,
    ...(url && (className.endsWith("WebView") ? { webAppUrl: url } : { url, ...startAppOf(url) })),
    ...(data && { callbackData: Base64.encode(data) }),
    ...((requiresPassword || className.endsWith("Buy")) && { sensitive: true }),
  };
};

const buttonsIn = (markup: unknown, kind: string): Array<CapturedButton> =>
  isMarkup(markup) && markup.className === kind ? markup.rows.flatMap((row) => row.buttons.map(captureButton)) : [];

export const extractButtons = (markup: unknown): Array<CapturedButton> => buttonsIn(markup, "ReplyInlineMarkup");

export const extractLinks = (text: string, entities?: ReadonlyArray<unknown> | null): Array<CapturedLink> =>
  (entities ?? []).filter(isEntity).map(({ offset, length, url }) => {
    const shown = text.slice(offset, offset + length);
    return url ? { text: shown, url, ...startAppOf(url) } : { url: shown, ...startAppOf(shown) };
  });

const KIND_BY_MIME = new Map<string | undefined, CapturedMedia["kind"]>([
  ["image", "photo"],
  ["video", "video"],
  ["audio", "audio"],
]);

export const extractMedia = (media: unknown): CapturedMedia | undefined => {
  if (!isMedia(media)) return undefined;
  switch (media.className) {
    case "MessageMediaEmpty":
      return undefined;
    case "MessageMediaPhoto":
      return { kind: "photo" };
    case "MessageMediaWebPage":
      return { kind: "webpage", ...(media.webpage?.url && { url: media.webpage.url }) };
    case "MessageMediaDocument": {
      const mime = media.document?.mimeType;
      const fileName = media.document?.attributes?.find((attribute) => attribute.fileName)?.fileName;
      const kind = KIND_BY_MIME.get(mime?.split("/")[0]) ?? "document";
      return { kind, ...(mime && { mime }), ...(fileName && { fileName }) };
    }
    default:
      return { kind: "other" };
  }
};

export interface WireMessage {
  readonly id: number;
  readonly message?: string | undefined;
  readonly entities?: ReadonlyArray<unknown> | null | undefined;
  readonly replyMarkup?: unknown;
  readonly media?: unknown;
  readonly groupedId?: { toString(): string } | null | undefined;
}

export const extractMessage = (message: WireMessage, editCount = 0): CapturedMessage => {
  const text = message.message ?? "";
  const media = extractMedia(message.media);
  const keyboard = buttonsIn(message.replyMarkup, "ReplyKeyboardMarkup");
  return {
    id: message.id,
    text,
    editCount,
    buttons: extractButtons(message.replyMarkup),
    links: extractLinks(text, message.entities),
    ...(media && { media }),
    ...(keyboard.length > 0 && { keyboard }),
    ...(message.groupedId && { albumId: message.groupedId.toString() }),
  };
};
