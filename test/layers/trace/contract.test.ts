import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as TestClock from "effect/testing/TestClock";
import { layerJsonlTrace } from "../../../layers/trace/jsonl.ts";
import { layerMemoryTrace } from "../../../layers/trace/memory.ts";
import { writeTrace } from "../../../src/loop/records.ts";
import { parseTrace } from "../../../src/trace.ts";
import { scratch } from "../../support/scratch.ts";

const ENTRY = { type: "mouse.error", error: "a\nb", steps: 1, elapsedMs: 2 };

const TRACES = {
  memory: () => {
    const records = [];
    return { layer: layerMemoryTrace(records), read: () => records };
  },
  "a file with a torn last line": () => {
    const folder = scratch({ "trace.jsonl": '{"ts":1,"ty' }, { git: false });
    return { layer: layerJsonlTrace(`${folder.root}/trace.jsonl`), read: () => parseTrace(folder.read("trace.jsonl")) };
  },
};

it.effect.each(Object.entries(TRACES))("the Trace contract in %s", ([, open]) =>
  Effect.gen(function* () {
    const { layer, read } = open();
    yield* Effect.provide(Effect.all([writeTrace(ENTRY), TestClock.adjust(5), writeTrace(ENTRY)]), layer);
    expect(read()).toEqual([0, 5].map((ts) => ({ ts, ...ENTRY })));
  }),
);
