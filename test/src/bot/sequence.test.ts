import { expect, it } from "@effect/vitest";
import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Random from "effect/Random";
import { Sequence } from "../../../src/bot/sequence.ts";

const numbered = (pts) => ({ pts, count: 1, value: pts });

it.effect("hands out each update once and in order, whatever the order and the repeats", () =>
  Effect.gen(function* () {
    const all = Arr.range(11, 40);
    for (let round = 0; round < 100; round++) {
      const sequence = new Sequence(10);
      const arrivals = yield* Random.shuffle([...all, ...all, 9, 10]);
      expect(arrivals.flatMap((pts) => sequence.accept(numbered(pts)))).toEqual(all);
      expect(sequence.hasGap).toBe(false);
    }
  }).pipe(Random.withSeed(1)),
);

it("drops what a fetch has supplied, and keeps typing in its place", () => {
  const sequence = new Sequence(10);
  const early = [sequence.accept(numbered(12)), sequence.acceptUnnumbered("typing"), sequence.accept(numbered(13))];
  expect([...early, sequence.accept(numbered(20))].flat()).toEqual([]);
  expect(sequence.resume(12)).toEqual(["typing", 13]);
  expect(sequence.flush()).toEqual([20]);
});
