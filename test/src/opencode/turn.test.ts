import { expect, it } from "@effect/vitest";
import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Stream from "effect/Stream";
import * as TestClock from "effect/testing/TestClock";
import { runTurn } from "../../../src/opencode/turn.ts";
import { toBytes } from "../../../src/text/bytes.ts";
import { outcomeOf } from "../../layers/engine/opencode/drive.ts";
import { apiError, event, step } from "../../support/fakeOpenCode.ts";

const stdout = (bytes) => Stream.succeed({ _tag: "Stdout", bytes });
const prints = (...lines) => stdout(toBytes(`${lines.flat().join("\n")}\n`));
const exits = (code) => Stream.succeed({ _tag: "Exit", code });
const complains = (text) => Stream.succeed({ _tag: "Stderr", bytes: toBytes(text) });
const waits = (seconds) => Stream.fromEffectDrain(Effect.sleep(seconds * 1000));
const OVERFLOW = event("error", { error: { name: "ContextOverflowError", data: { message: "too long" } } });
const UNEXPECTED = event("error", { error: { data: { message: "Unexpected server error.", ref: "err_1" } } });
const ANSWER = [prints(step({ text: "Done." })), exits(0)];

/** Plays one list of streams for each process, the last for all that follow. */
const play = (processes, session = undefined) =>
  Effect.gen(function* () {
    const starts = [];
    const start = (resumed) =>
      Stream.unwrap(
        Effect.map(Clock.currentTimeMillis, (at) => {
          const parts = processes[starts.push({ at, session: resumed }) - 1] ?? processes.at(-1);
          return parts.reduce((all, part) => Stream.concat(all, part));
        }),
      );
    const redact = (text) => text.replaceAll("sk-secret", "[redacted]");
    const turn = yield* Effect.forkChild(
      outcomeOf(runTurn({ start, answer: () => Effect.void, conversation: { session }, idleTimeoutSec: 60, redact })),
    );
    // The turn gets as far as it can before time moves on.
    const settle = Effect.repeat(Effect.yieldNow, { times: 100 });
    while (!turn.pollUnsafe()) yield* Effect.andThen(settle, TestClock.adjust("1 second"));
    return { ...(yield* Fiber.join(turn)), starts, endedAt: yield* Clock.currentTimeMillis };
  });

it.effect("passes each line on before its events, however the bytes are cut", () =>
  Effect.gen(function* () {
    const lines = ["not json", event("novel"), "null", ...step({ tools: ["read"] }), ...step({ text: "Größe 🐭" })];
    const bytes = toBytes(lines.join("\n"));
    for (const size of [1, 7, 100, bytes.length]) {
      const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
        bytes.slice(n * size, (n + 1) * size),
      );
      const turn = yield* play([[Stream.flatMap(Stream.fromArray(pieces), stdout), exits(0)]]);
      expect(turn.all("Raw").map(({ line }) => line)).toEqual(lines);
      expect(turn.events.map(({ _tag }) => _tag).join(" ")).toBe(
        "Raw Raw Session Raw Raw StepStart Raw ToolStart ToolEnd Raw Step Raw StepStart Raw Text Raw Step Attempt",
      );
      expect(turn.texts).toEqual(["Größe 🐭"]);
    }
  }),
);

it.effect("counts tokens, and takes a call that it did not see for a command", () =>
  Effect.gen(function* () {
    const steps = [step({ tools: ["edit"] }), step({ tools: ["bash"] }), step({ reason: "tool-calls" }), step()];
    const turn = yield* play([[prints(...steps), exits(0)]]);
    expect(turn.all("Step").map(({ final, ranCommand }) => [final, ranCommand])).toEqual([
      [false, false],
      [false, true],
      [false, true],
      [true, false],
    ]);
    expect(turn.all("Step")[0].tokens).toEqual({ input: 10, output: 5, cacheRead: 3, cacheWrite: 2, cost: 0.5 });
  }),
);

it.effect("tries a stepless turn three times, 2 s and 4 s apart, in the same session", () =>
  Effect.gen(function* () {
    const turn = yield* play([[prints(apiError(503, "busy")), exits(1)]]);
    expect(turn.starts.map(({ at }) => at - turn.starts[0].at)).toEqual([0, 2000, 6000]);
    expect(turn.starts.map(({ session }) => session)).toEqual([undefined, "ses_1", "ses_1"]);
    const record = { steps: 0, exitCode: 1, timedOut: false, transientError: true, error: "busy", sessionId: "ses_1" };
    expect(turn.attempts).toEqual([1, 2, 3].map((attempt) => ({ attempt, ...record })));
    expect(turn.error).toMatchObject({ reason: "Transient", message: "busy" });
  }),
);

it.effect("recovers from a crash and from silence", () =>
  Effect.gen(function* () {
    const turn = yield* play([[complains(`\x1b[31msk-secret ${"x".repeat(9000)}`), exits(7)], [Stream.never], ANSWER]);
    expect(turn.attempts).toMatchObject([
      { exitCode: 7, error: expect.stringMatching(/^OpenCode exited with 7: \[redacted\] x{400,}…$/) },
      { exitCode: null, timedOut: true },
      { exitCode: 0, steps: 1, error: null },
    ]);
    expect(turn.error).toBeUndefined();
  }),
);

it.effect.each([
  ["an error", [prints(apiError(500, "down")), exits(1)]],
  ["silence", [Stream.never]],
])("after a step, %s ends the turn with a warning and no retry", ([, ending]) =>
  Effect.gen(function* () {
    const turn = yield* play([[prints(step({ tools: ["bash"] })), ...ending]]);
    expect([turn.error, turn.starts.length]).toEqual([undefined, 1]);
    expect(turn.all("Notice")).toMatchObject([{ level: "warn" }]);
  }),
);

it.effect.each([
  ["Auth", [prints(apiError(401, "bad sk-secret")), exits(1)]],
  ["Auth", [prints(step({ tools: ["bash"] }), apiError(429, "insufficient_quota")), exits(1)]],
  ["Auth", [prints(event("mouser.retry", { message: "You exceeded your current quota" })), ...ANSWER]],
  ["ModelRoute", [prints(apiError(404, "The model x does not exist")), exits(1)]],
  ["UnknownSession", [complains("Error: Session not found"), exits(1)]],
  ["UnknownSession", [exits(0)]],
  ["ModelRoute", [prints(UNEXPECTED), complains('timestamp=1 ref=err_1 error="Model not found: a/b"\n'), exits(1)]],
  ["Failed", [Stream.forever(prints(OVERFLOW, step({ text: "summary" })))]],
  ["Failed", [Stream.forever(stdout(new Uint8Array(2 ** 20).fill(120)))]],
])("%s fails at once (%#)", ([reason, process]) =>
  Effect.gen(function* () {
    const turn = yield* play([process], "ses_1");
    expect(turn.error).toMatchObject({ reason });
    expect([turn.attempts.length, turn.texts]).toEqual([1, []]);
    expect(JSON.stringify([turn.events, turn.error.message])).not.toContain("sk-secret");
  }),
);

it.effect("an overflow that OpenCode recovers from is no failure, and its summary no answer", () =>
  Effect.gen(function* () {
    const turn = yield* play([[prints(OVERFLOW, step({ text: "summary" }), step({ text: "Done." })), exits(1)]]);
    expect([turn.error, turn.texts, turn.all("Usage").length]).toEqual([undefined, ["Done."], 1]);
    expect(turn.attempts).toMatchObject([{ steps: 1, exitCode: 1, error: null }]);
  }),
);

it.effect("does not wait for a process that lingers after its last step", () =>
  Effect.gen(function* () {
    const turn = yield* play([[prints(step({ text: "Done." })), Stream.never]]);
    expect(turn.attempts).toMatchObject([{ timedOut: false, error: null }]);
    expect(turn.endedAt).toBeLessThan(60_000);
  }),
);

it.effect("the plugin's heartbeat holds off the watchdog and is not passed on", () =>
  Effect.gen(function* () {
    const turn = yield* play([[waits(50), prints('{"type":"mouser.alive"}'), waits(50), ...ANSWER]]);
    expect([turn.attempts.length, turn.texts, turn.all("Raw").length]).toEqual([1, ["Done."], 3]);
  }),
);
