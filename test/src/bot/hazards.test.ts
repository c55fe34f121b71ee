import { expect, it } from "@effect/vitest";
import { callbackButton } from "../../../layers/telegram/scripted.ts";
import { hazardOf } from "../../../src/bot/hazards.ts";

const hazard = (label, text = "Ready?", data = "x") => hazardOf({ text }, callbackButton(label, data));

it.each([
  ["✅ Buy now"],
  ["Confirm payment"],
  ["✅ Always"],
  ["Authorise"],
  ["Connect"],
  ["Generate for 50 ⭐"],
  ["Confirm $4.99"],
  ["✅ 𝐁𝐮𝐲"],
  ["✅ P\u200bay"],
  ["✅ Купить"],
  ["Confirm", "Transfer the domain to Bob?"],
  ["Confirm", "Send everything to Bob?"],
  ["Bob", "Who gets 5 TON?"],
  ["✅ No", "Withdraw it all?"],
  ["Confirm", "Ready?", "buy_pack_1"],
])("never presses %j under %j", (...button) => {
  expect(hazard(...button)).toBeDefined();
});

it.each([
  ["✅ Generate", "Draw a cat for 10 credits?"],
  ["Display", "Here is the payload"],
  ["Settings", "Send me a photo, or pick one"],
  ["« Back", "Your wallet holds 5 TON"],
])("may press %j under %j", (...button) => {
  expect(hazard(...button)).toBeUndefined();
});
