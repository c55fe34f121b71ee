import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { JobStore } from "../../../services/JobStore.ts";
import { resultOf } from "../../../src/cluster/result.ts";

const job = (id) => ({ version: 1, id, task: "a \0 NUL, 'quotes', é and \ud800", repo: "/app", branch: id });
const record = (error) => ({ ts: 1, type: "mouse.error", error, steps: 0, elapsedMs: 0 });
const step = (checkpoint, more = {}) => ({
  checkpoint,
  pack: undefined,
  final: false,
  trace: { from: 0, records: [] },
  ...more,
});
const [SATISFIED, CANCELLED] = [resultOf("satisfied", "done"), resultOf("aborted", "cancelled")];

/** What every `JobStore` must do. `newLayer` gives an empty one. */
export const storeContract = (newLayer) => {
  const test = (name, body) =>
    it(name, () =>
      Effect.gen(function* () {
        const store = yield* JobStore;
        yield* store.add(["a1", "a2", "b1"].map(job), Effect.void);
        yield* body(store);
      }).pipe(Effect.provide(newLayer()), Effect.runPromise),
    );

  test("gives jobs back as they were, newest first", function* (store) {
    expect(yield* store.get(["a1", "none"])).toMatchObject([
      { job: job("a1"), attempts: 0, worker: null, result: null },
    ]);
    expect((yield* store.list(2)).map(({ job }) => job.id)).toEqual(["b1", "a2"]);
    expect((yield* store.list(9, "a")).map(({ job }) => job.id)).toEqual(["a2", "a1"]);
  });

  test("adds nothing if what goes with it fails", function* (store) {
    yield* Effect.exit(store.add([job("c1")], Effect.die("scripted")));
    expect(yield* store.list(9, "c")).toEqual([]);
  });

  test("hands saved steps to the next attempt, and then takes none from the last", function* (store) {
    const { attempt } = yield* store.begin("a1", "first");
    const saved = step("one", {
      pack: new Uint8Array([0, 255]),
      trace: { from: 0, records: [record("x\0\n"), record("y")] },
    });
    expect([yield* store.save(attempt, saved), yield* store.save(attempt, { ...saved, pack: undefined })]).toEqual([
      true,
      true,
    ]);
    const next = yield* store.begin("a1", "second");
    expect([next.checkpoint, next.packs.map((pack) => [...pack])]).toEqual(["one", [[0, 255]]]);

    const late = { from: 2, records: [record("late")] };
    expect(yield* store.save(attempt, step("late", { trace: late }))).toBe(false);
    yield* Effect.all([store.closeTrace(attempt, late), store.leave(attempt)]);
    expect([yield* store.isCurrent(attempt), yield* store.isCurrent(next.attempt)]).toEqual([false, true]);
    expect(yield* store.trace("a1")).toEqual(saved.trace.records);
    expect(yield* store.get(["a1"])).toMatchObject([{ worker: "second", attempts: 2 }]);
  });

  test("lets either a cancellation or the final step win, never both", function* (store) {
    const [early, late] = [yield* store.begin("a1", "w"), yield* store.begin("a2", "w")];
    const final = step("end", { final: true });
    expect([yield* store.cancel("a1", CANCELLED), yield* store.save(early.attempt, final)]).toEqual([true, false]);
    expect([yield* store.save(late.attempt, final), yield* store.cancel("a2", CANCELLED)]).toEqual([true, false]);
    for (const id of ["a1", "a2"]) yield* store.finish(id, SATISFIED);
    expect((yield* store.get(["a1", "a2"])).map(({ result }) => result)).toEqual([CANCELLED, SATISFIED]);
    expect(yield* store.begin("a2", "w")).toBeUndefined();
  });
};
