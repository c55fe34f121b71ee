import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Random from "effect/Random";
import { historyWriter } from "../../../src/model/requestBody.ts";

const pieceOf = (message, previous) => `${previous?.text.length}>${message.text};`;
const afresh = (messages) => messages.map((message, at) => pieceOf(message, messages[at - 1])).join("");

it.effect("writes a history as if afresh, however histories grow, fork, shrink and take turns", () =>
  Effect.gen(function* () {
    const write = historyWriter(pieceOf);
    const histories = [[], [], []];
    const sent = [];
    for (let step = 0; step < 500; step += 1) {
      const [which, other] = [yield* Random.nextIntBetween(0, 2), yield* Random.nextIntBetween(0, 2)];
      const forks = (yield* Random.next) < 0.15;
      const kept = forks ? histories[other].slice(0, yield* Random.nextIntBetween(0, 20)) : histories[which];
      const text = "é😀x".repeat(yield* Random.nextIntBetween(0, 30)) + step;
      histories[which] = (yield* Random.nextBoolean) ? [...kept, { role: "user", text }] : kept;
      sent.push([write(histories[which]), afresh(histories[which])]);
    }
    // A request may still be on its way while later ones are written.
    for (const [bytes, text] of sent) expect(new TextDecoder().decode(bytes)).toBe(text);
  }).pipe(Random.withSeed("histories")),
);
