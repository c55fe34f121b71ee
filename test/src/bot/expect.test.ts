import { expect, it } from "@effect/vitest";
import { graderOf } from "../../../src/bot/expect.ts";

const REPLY = {
  sent: "hi",
  firstReplyMs: 900,
  toast: { text: "Saved" },
  messages: [
    { text: "", media: { kind: "photo" }, buttons: [{ text: "a", webAppUrl: "https://example.com/" }] },
    { text: '{"tea":1}', buttons: [{ text: "b" }], links: [{ url: "https://example.com/" }] },
  ],
};
const SILENCE = { sent: "hi", messages: [], firstReplyMs: null, timedOut: true };

it.each([
  ["replies", true, false],
  ["textMatches", "TEA", "^$"],
  ["textMatches", ".*", "("],
  ["toastMatches", "saved", "tea"],
  ["minButtons", 2, 3],
  ["minLinks", 1, 2],
  ["hasWebApp", true, false],
  ["media", "photo", "video"],
  ["maxFirstReplyMs", 900, 899],
])("%s passes with %j and fails with %j, or on silence", (name, good, bad) => {
  expect(graderOf({ [name]: good })(REPLY)).toMatchObject({ ok: true, checks: [{ name, ok: true }] });
  expect(graderOf({ [name]: bad })(REPLY).ok).toBe(false);
  expect(graderOf({ [name]: good })(SILENCE).ok).toBe(false);
});

it("json looks at the first text that is not empty", () => {
  const grade = graderOf({ json: true });
  expect([REPLY, SILENCE, { messages: [{ text: "no" }, { text: "1" }] }].map((reply) => grade(reply).ok)).toEqual([
    true,
    false,
    false,
  ]);
});

it("gives no grade when nothing is checked", () => {
  expect(graderOf({}, { json: false })(SILENCE)).toBeUndefined();
});
