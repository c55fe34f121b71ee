import { expect, it } from "@effect/vitest";
import { Api } from "teleproto";
import { extractButtons, extractLinks, extractMedia } from "../../../src/bot/extract.ts";

const rows = (...buttons) => ({
  className: "ReplyInlineMarkup",
  rows: buttons.map((button) => ({ buttons: [button] })),
});

it("reads the buttons of teleproto and of GramJS alike", () => {
  const url = "https://example.com/";
  const kinds = [
    ["Callback", { data: Buffer.from("g") }],
    ["Url", { url }],
    ["UrlAuth", { url }],
    ["WebView", { url }],
    ["Buy", {}],
  ];
  const expected = [{ callbackData: "Zw==" }, { url }, { url }, { webAppUrl: url }, { sensitive: true }].map(
    (rest) => ({ text: "b", ...rest }),
  );
  const teleproto = kinds.map(
    ([kind, fields]) => new Api.KeyboardInlineButton({ text: "b", type: new Api[`InlineButtonType${kind}`](fields) }),
  );
  const gramJs = kinds.map(([kind, fields]) => ({ className: `KeyboardButton${kind}`, text: "b", ...fields }));
  expect(extractButtons(rows(...teleproto))).toEqual(expected);
  expect(extractButtons(rows(...gramJs))).toEqual(expected);
  expect(extractButtons(undefined)).toEqual([]);
});

it("finds links by their UTF-16 offsets", () => {
  const entities = [
    new Api.MessageEntityBold({ offset: 0, length: 2 }),
    new Api.MessageEntityTextUrl({ offset: 3, length: 4, url: "https://example.com/?startapp=no" }),
    new Api.MessageEntityUrl({ offset: 8, length: 17 }),
  ];
  expect(extractLinks("🍵 here t.me/b?startapp=x", entities)).toEqual([
    { text: "here", url: "https://example.com/?startapp=no" },
    { url: "t.me/b?startapp=x", startApp: "x" },
  ]);
});

it.each([
  ["image/webp", "photo"],
  ["video/mp4", "video"],
  ["audio/ogg", "audio"],
  ["application/pdf", "document"],
])("takes a file of %s for a %s", (mimeType, kind) => {
  const attributes = [new Api.DocumentAttributeAnimated(), new Api.DocumentAttributeFilename({ fileName: "f" })];
  const media = new Api.MessageMediaDocument({ document: new Api.Document({ mimeType, attributes }) });
  expect(extractMedia(media)).toEqual({ kind, mime: mimeType, fileName: "f" });
});

it("names other media", () => {
  const page = new Api.MessageMediaWebPage({ webpage: new Api.WebPagePending({ url: "https://example.com/" }) });
  expect([page, new Api.MessageMediaDice({}), new Api.MessageMediaEmpty(), null].map(extractMedia)).toEqual([
    { kind: "webpage", url: "https://example.com/" },
    { kind: "other" },
    undefined,
    undefined,
  ]);
});
