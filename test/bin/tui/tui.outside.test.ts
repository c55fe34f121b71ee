import { describe, expect, it } from "@effect/vitest";
import { DEMO_FILES } from "../../../src/demo.ts";
import { mouser } from "../../support/command.ts";
import { chunk, modelServer } from "../../support/modelServer.ts";
import { scratch } from "../../support/scratch.ts";
import { tmuxShell } from "../../support/tmux.ts";

const FIX = {
  calls: [["edit_file", { path: "basket.mjs", old_string: "item.price,", new_string: "item.price * item.quantity," }]],
};
const DONE = { text: "Fixed it.\nMOUSE_AUDIT\n- [done] req_1: the tests pass\nEND_MOUSE_AUDIT" };
const THINKING = { chunks: [chunk({ content: "Let me think" })], end: "silence" };
const READY = "Enter send";

/** Opens the UI on the demo's repository. The scripted model gives these replies in turn. */
const open = async (command, replies, { env = {}, files = {}, ...size } = {}) => {
  const folder = scratch({ ...DEMO_FILES, ...files });
  const server = await modelServer((_body, n) => replies[n - 1] ?? { status: 400, error: "the script has ended" });
  const model = { OPENAI_BASE_URL: server.url, OPENAI_API_KEY: "dummy", MOUSE_MODEL: "openai/scripted" };
  const shell = tmuxShell(folder, { env: { ...model, ...env }, ...size });
  shell.enter(command);
  await shell.sees(READY);
  const sessions = async () => (await mouser(folder, ["session", "list"])).stdout;
  return { ...shell, folder, server, sessions };
};

const expectRestored = async (ui) => {
  await ui.sees(/^\$\s*$/m);
  expect(ui.format("#{alternate_on} #{cursor_flag} #{mouse_any_flag} #{wrap_flag}")).toBe("0 1 0 1");
};

describe("the terminal UI in tmux", () => {
  it("goes through a task, an approval, an interruption and a resume", async () => {
    const ui = await open("mouser tui --approve", [FIX, THINKING, DONE]);
    ui.enter("Fix the total");
    const dialog = await ui.sees("Allow edit_file?");
    expect(dialog).toMatch(/Checks \(baseline\) +✗ test/);
    expect(dialog).toContain("item.quantity");
    expect(ui.folder.read("basket.mjs")).not.toContain("quantity");

    ui.press("y");
    await ui.sees("Let me think");
    expect(ui.screen("-e")).toContain("\x1b[32m+export const total");
    expect(ui.folder.read("basket.mjs")).toContain("item.quantity");
    ui.press("Escape");
    expect(await ui.sees(READY)).toContain("○ Fix the total");

    ui.press("C-r");
    const end = await ui.sees(/satisfied[\s\S]*Enter send/);
    expect(end).toMatch(/Checks \(round \d\) +✓ test/);
    expect(end).toContain("✓ Fix the total");
    expect(end).not.toContain("MOUSE_AUDIT");

    ui.press("C-c");
    await expectRestored(ui);
    expect(ui.screen()).toContain("satisfied");
    expect(await ui.sessions()).toMatch(/^\w+ .* completed .*Fix the total\n$/);
  });

  it("leaves the file alone on a no, and closes the dialog on Esc", async () => {
    const ui = await open("mouser tui --approve", [FIX, { calls: [["bash", { command: "touch made" }]] }]);
    ui.enter("Fix the total");
    await ui.sees("Allow edit_file?");
    ui.press("n");
    await ui.sees("Allow bash?");
    ui.press("Escape");
    expect(await ui.sees(READY)).not.toContain("Allow bash?");
    expect(ui.folder.sh("git status --porcelain")).toBe("");
  });

  it("opens for a bare command, and takes a paste, history and a message for a chosen session", async () => {
    const ui = await open("mouser", [{ text: "First answer" }, { text: "Second answer" }, { text: "- [ ] a step" }]);
    const pasted = Array.from({ length: 30 }, (_, line) => `line ${line} $(x)`).join("\n");
    ui.press("BTab");
    ui.paste(pasted);
    await ui.sees("+30 lines");
    ui.press("Enter");
    await ui.sees(/First answer[\s\S]*Enter send/);
    expect(ui.server.requests[0].body.messages.at(-1).content).toContain(pasted);

    ui.press("Tab");
    ui.enter("And then?");
    await ui.sees(/Second answer[\s\S]*Enter send/);
    expect(JSON.stringify(ui.server.requests[1].body.messages)).toMatch(/First answer.*And then\?/);

    ui.press("C-l", "BTab", "Up", "Enter");
    expect(await ui.sees("Saved the plan")).not.toContain("Second answer");
    expect(ui.server.requests[2].body.messages.at(-1).content).toContain("And then?");
    expect(ui.folder.read(".mouse/plan/tasks.md")).toContain("- [ ] a step");
  });

  it("copes with 10,000 lines, wide characters and resizing", async () => {
    const text = Array.from({ length: 10_000 }, (_, line) => `row ${line} ${"漢字🙂".repeat(12)} end`).join("\n");
    const ui = await open("mouser tui -m ask", [{ text }]);
    ui.enter("Count");
    await ui.sees(/row 9999[\s\S]*Enter send/);
    ui.tmux(["resize-window", "-x", "160", "-y", "50"]);
    await ui.sees(`row 9960 ${"漢字🙂".repeat(12)} end`);
    ui.press("C-Home");
    await ui.sees("row 0 ");
    ui.press("NPage");
    expect(await ui.sees("row 60 ")).toMatch(/\d+ more lines below/);
    ui.press("-l", "\x1b[<64;100;10M".repeat(20));
    await ui.sees("row 0 ");
    ui.tmux(["resize-window", "-x", "8", "-y", "4"]);
    ui.tmux(["resize-window", "-x", "50", "-y", "12"]);
    ui.press("C-End");
    expect(await ui.sees("row 9999")).not.toContain("Sessions");
  });

  it("lets no reply, file or command steer the terminal", async () => {
    const steer = "\x1b]2;steered\x07\x1b[?1049l\x1b[2J\x9b2J\r";
    const calls = [
      ["write_file", { path: "note.txt", content: `${steer}in a file\n` }],
      ["bash", { command: `cat note.txt # ${steer}` }],
    ];
    const ui = await open("mouser tui --approve", [{ text: `${steer}in a reply`, calls }, THINKING], { rows: 40 });
    ui.enter("Go");
    expect(await ui.sees("Allow write_file?")).toContain("\\u{1b}]2;steered");
    ui.press("y");
    await ui.sees("Allow bash?");
    ui.press("y");
    expect(await ui.sees("Let me think")).toMatch(/in a reply[\s\S]*in a file[\s\S]*in a file/);
    expect(ui.format("#{alternate_on} #{pane_title}")).toMatch(/^1 (?!steered)/);
  });

  it("shows an error and stays open", async () => {
    const ui = await open("mouser tui -m ask", [{ status: 401, error: "a wrong key" }, { text: "An answer" }]);
    ui.enter("Why?");
    await ui.sees(/error: [\s\S]*Enter send/);
    ui.press("C-r");
    await ui.sees("An answer");
  });

  it.each(["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"])(
    "saves the run and restores the terminal on %s",
    async (signal) => {
      const ui = await open("mouser", [THINKING]);
      ui.enter("Fix the total");
      await ui.sees("Let me think");
      process.kill(ui.pid(), signal);
      await expectRestored(ui);
      expect(ui.screen()).toContain("mouser session resume");
      expect(await ui.sessions()).toContain("cancelled");
    },
  );

  it("saves the run when Ctrl+C follows Esc at once", async () => {
    const ui = await open("mouser", [THINKING]);
    ui.enter("Fix the total");
    await ui.sees("Let me think");
    ui.press("-l", "\x1b[27u\x03");
    await expectRestored(ui);
    expect(await ui.sessions()).toContain("cancelled");
  });

  it("saves the run when its terminal is closed", async () => {
    const ui = await open("mouser", [THINKING]);
    ui.enter("Fix the total");
    await ui.sees("Let me think");
    ui.tmux(["kill-session"]);
    await expect.poll(ui.sessions, { timeout: 30_000 }).toContain("cancelled");
  });

  it("restores the terminal after a crash, and shows the error", async () => {
    const files = { "../crash.cjs": 'process.on("SIGUSR2", () => { throw new Error("a made crash"); });' };
    const ui = await open("NODE_OPTIONS='-r ../crash.cjs' mouser; stty -a | grep -o '.icanon'", [], {
      files,
      rows: 40,
    });
    process.kill(ui.pid(), "SIGUSR2");
    await expectRestored(ui);
    expect(ui.screen()).toMatch(/a made crash[\s\S]*^ icanon/m);
  });

  it("gives the terminal back on Ctrl+Z, and takes it again on fg", async () => {
    const ui = await open("mouser", []);
    ui.press("C-z");
    await expectRestored(ui);
    ui.enter("fg");
    await ui.sees(READY);
    ui.press("BTab");
    await ui.sees(" ask ");
  });
});
