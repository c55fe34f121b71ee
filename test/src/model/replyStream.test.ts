import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Random from "effect/Random";
import { openaiReplyReader } from "../../../src/model/openaiReply.ts";
import { replyDecoder } from "../../../src/model/replyStream.ts";
import { chunk } from "../../support/modelServer.ts";

const route = { provider: "openai", baseUrl: "https://own.test", model: "m" };
const call = (fields) => chunk({ tool_calls: [{ index: 0, ...fields }] });
const events = [
  chunk({ content: "a\n\ndata: [DONE]" }),
  call({ id: "x", function: { name: "f", arguments: '{"a":' } }),
  call({ function: { arguments: "1}" } }),
  chunk({}, "tool_calls"),
];
const wire = (end) => `: hello${end}${end}${events.map((event) => `data: ${JSON.stringify(event)}`).join(end + end)}`;

const decode = Effect.fnUntraced(function* (text) {
  const decoder = replyDecoder(route, openaiReplyReader());
  for (let at = 0; at < text.length; ) {
    const size = yield* Random.nextIntBetween(1, 40);
    yield* Effect.fromResult(decoder.feed(text.slice(at, at + size)));
    at += size;
  }
  yield* Effect.fromResult(decoder.flush());
  return yield* Effect.fromResult(decoder.draft());
});

it.effect("reads the same reply however the bytes are split and the lines end", () =>
  Effect.gen(function* () {
    for (let round = 0; round < 100; round++) {
      const draft = yield* decode(wire(round % 2 ? "\n" : "\r\n"));
      expect(draft).toMatchObject({ text: "a\n\ndata: [DONE]", calls: [{ id: "x", name: "f", arguments: '{"a":1}' }] });
    }
  }).pipe(Random.withSeed("split")),
);

it.effect("takes no cut stream for a reply", () =>
  Effect.gen(function* () {
    const whole = wire("\n");
    for (let length = 0; length < whole.length; length++) {
      expect((yield* Effect.flip(decode(whole.slice(0, length)))).reason).toBe("Transient");
    }
  }).pipe(Random.withSeed("cut")),
);
