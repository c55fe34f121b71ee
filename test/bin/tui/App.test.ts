import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import { onTestFinished, vi } from "vitest";
import { App } from "../../../bin/tui/App.ts";
import { showEvents } from "../../../bin/tui/events.ts";
import { makeScreen } from "../../../bin/tui/terminal.ts";
import { mouser } from "../../support/command.ts";
import { scratch } from "../../support/scratch.ts";
import { STEERING } from "../../support/steering.ts";

/** The app on a terminal that shows nothing. */
const open = () => {
  let press;
  const written = [];
  const known = {
    write: (text) => written.push(text),
    columns: 80,
    rows: 24,
    start: (onInput) => {
      press = onInput;
    },
  };
  const screen = makeScreen(new Proxy(known, { get: (target, name) => target[name] ?? (() => {}) }));
  const intents = [];
  const app = new App(screen, { flags: {}, model: "m", root: "/repo", send: (intent) => intents.push(intent) });
  screen.start();
  onTestFinished(() => screen.stop());
  const frame = () => {
    screen.renderNow(true);
    return written.splice(0).join("");
  };
  return {
    app,
    frame,
    intents,
    type: (text) => [...text].map((key) => press(key)),
    log: () => app.log.render(60).join("\n"),
  };
};

const session = (id, status) => ({ id, status, task: `task ${id}`, mode: "run", model: "old" });

describe("App", () => {
  it("keeps what is typed while the agent works, and sends it afterwards", () => {
    const { app, intents, type } = open();
    type("one\rtwo\r");
    expect(intents).toHaveLength(1);
    app.settle();
    type("\r");
    expect(intents.map(({ request }) => request.prompt)).toEqual(["one", "two"]);
  });

  it("resumes the latest unfinished session with its own model", () => {
    const { app, intents, type } = open();
    app.showSessions([session("a", "completed"), session("b", "error"), session("c", "cancelled")]);
    type("\x12");
    expect(intents).toMatchObject([{ request: { prompt: "task b", flags: { session: "b", model: "old" } } }]);
  });

  it("asks for a message before it goes on in a complete session", () => {
    const { app, intents, type, log } = open();
    app.showSessions([session("a", "completed")]);
    type("\t\r");
    expect(intents).toEqual([]);
    expect(log()).toContain("Session a is complete");
  });

  it("does not take a word in progress for an approval", async () => {
    vi.useFakeTimers({ toFake: ["Date", "setTimeout", "clearTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    const { app, type } = open();
    type("s");
    const answer = Effect.runFork(app.ask({ tool: "bash", preview: "$ make", scope: "make" }));
    for (const key of "ay yes") {
      await vi.advanceTimersByTimeAsync(400);
      type(key);
    }
    await vi.advanceTimersByTimeAsync(1000);
    type("n");
    expect(await Effect.runPromise(Fiber.join(answer))).toBe("no");
  });

  it("shows a reply once though a retry repeats it, and no escape sequence that arrives in pieces", () => {
    const { app, log } = open();
    const observe = showEvents(app);
    const emit = (event) => Effect.runSync(observe({ _tag: "Engine", mode: "run", event }));
    emit({ _tag: "TextDelta", text: "Hello" });
    emit({ _tag: "Notice", level: "warn", message: "Trying again." });
    for (const text of ["Hello\x1b", "[2J", " there"]) emit({ _tag: "TextDelta", text });
    expect(log().match(/Hello.*/g)).toEqual(["Hello there"]);
    emit({ _tag: "Text", text: "Hello there" });
    expect(log().match(/Hello.*/g)).toEqual(["Hello there"]);
  });

  it("lets no text of a model, a tool, a check or a session steer the terminal", () => {
    const { app, frame } = open();
    const text = STEERING;
    // The UI writes codes of its own, but none of these.
    const codes = ["\x1b]0;t", "\x1b]52;", "\x9b", "\x1bP", "\x1bc", "\u202e", "\b", "\x7f"];
    const leaks = (output) => codes.filter((code) => output.includes(code));
    const observe = showEvents(app);
    const tool = (name) => ({ id: "1", name, input: { command: text } });
    const result = { name: text, pass: false, exitCode: 1, durationMs: 1, excerpt: text, tests: [] };
    const events = [
      ...[
        { _tag: "TextDelta", text },
        { _tag: "Text", text },
        { _tag: "Notice", level: "warn", message: text },
        { _tag: "ToolStart", tool: tool(text) },
        { _tag: "ToolEnd", tool: tool("bash"), ok: false, output: text },
        { _tag: "ToolEnd", tool: tool(text), ok: true, output: "", diff: `+${text}` },
      ].map((event) => ({ _tag: "Engine", mode: "run", event })),
      { _tag: "CheckStart", phase: "check", name: text },
      { _tag: "CheckEnd", phase: "check", result },
      { _tag: "Findings", findings: [{ message: text, paths: [] }] },
    ];
    app.showSessions([{ ...session(text, "error"), task: text }]);
    for (const event of events) {
      Effect.runSync(observe(event));
      expect(leaks(frame())).toEqual([]);
    }
    expect(frame()).toContain("shown");
    const asking = Effect.runFork(app.ask({ tool: text, preview: text, scope: text }));
    onTestFinished(() => asking.interruptUnsafe());
    expect(frame()).toContain("[y]es");
    expect(leaks(frame())).toEqual([]);
  });
});

describe("without a terminal", () => {
  it("refuses to open, and a bare command prints the help", async () => {
    const folder = scratch({}, { git: false });
    expect(await mouser(folder, ["tui"])).toMatchObject({
      exit: 2,
      stdout: "",
      stderr: expect.stringContaining("needs a terminal"),
    });
    expect((await mouser(folder, [])).stdout).toContain("verify");
  });
});
