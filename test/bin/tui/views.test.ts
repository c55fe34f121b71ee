import { stripTerminalSequences, visibleWidth } from "@earendil-works/pi-tui";
import { describe, expect, it } from "@effect/vitest";
import { ApprovalDialog } from "../../../bin/tui/ApprovalDialog.ts";
import { Checks } from "../../../bin/tui/Checks.ts";
import { LINES_KEPT, Log } from "../../../bin/tui/Log.ts";
import { wrap } from "../../../bin/tui/rows.ts";
import { Viewport } from "../../../bin/tui/Viewport.ts";

const numbered = (count) => Array.from({ length: count }, (_, line) => `line ${line}`);
const plain = (rows) => rows.map(stripTerminalSequences).join("\n");

describe("Viewport", () => {
  const lines = ["", "short", `  ${"漢字🙂 é".repeat(9)}`, "x".repeat(70), "\tafter a tab", "", "the end"];

  it.each([7, 20, 33])("shows every row once, and none too wide, at %i columns", (width) => {
    const all = lines.flatMap((line) => wrap(line, width));
    const viewport = new Viewport();
    expect(viewport.page(lines, width, 3)).toMatchObject({ rows: all.slice(-3), below: 0 });
    viewport.toStart();
    for (let top = 0; top <= all.length - 3; top += 1) {
      expect(viewport.page(lines, width, 3).rows).toEqual(all.slice(top, top + 3));
      viewport.scrollBy(1);
    }
    expect(Math.max(...all.map(visibleWidth))).toBeLessThanOrEqual(width);
  });

  it("stays put while it is scrolled up, and follows again from the end", () => {
    const viewport = new Viewport();
    viewport.scrollBy(-5);
    expect(viewport.page(numbered(20), 40, 2)).toEqual({ rows: ["line 13", "line 14"], above: 13, below: 5 });
    expect(viewport.page(numbered(30), 40, 2).rows).toEqual(["line 13", "line 14"]);
    viewport.scrollBy(100);
    viewport.page(numbered(30), 40, 2);
    expect(viewport.page(numbered(40), 40, 2).rows).toEqual(["line 38", "line 39"]);
  });
});

describe("Log", () => {
  it("drops its oldest lines without moving the view", () => {
    const log = new Log(() => 3);
    log.add(numbered(LINES_KEPT).join("\n"));
    log.viewport.scrollBy(-100);
    const [top] = log.render(40);
    log.add("one\ntwo");
    expect(log.render(40)[0]).toBe(top);
    log.viewport.toStart();
    expect(log.render(40)[0]).toBe("line 2");
  });
});

describe("ApprovalDialog", () => {
  const open = (preview) => {
    const answers = [];
    const dialog = new ApprovalDialog({ rows: 14 }, { tool: "bash", preview, scope: "echo" }, (a) => answers.push(a));
    return { dialog, answers };
  };

  it("says that part of a command is out of view", () => {
    const { dialog } = open(`echo hello${"\n".repeat(7)}rm -r src`);
    expect(plain(dialog.render(60))).toMatch(/echo hello[\s\S]*3 more lines below/);
    dialog.handleInput("\x1b[6~");
    expect(plain(dialog.render(60))).toMatch(/3 more lines above[\s\S]*rm -r src/);
  });

  it("takes Enter for no, and a paste for no answer", () => {
    const { dialog, answers } = open("echo");
    for (const key of ["\x1b[200~y\x1b[201~", "x", "\r", "n", "Y", "a"]) dialog.handleInput(key);
    expect(answers).toEqual(["no", "no", "yes", "always"]);
  });
});

describe("Checks", () => {
  const ended = (name, pass) => ({ _tag: "CheckEnd", phase: "check", result: { name, pass, tests: [] } });
  const after = (...events) => {
    const checks = new Checks();
    for (const event of [{ _tag: "RoundStart", round: 1 }, ...events]) checks.note(event);
    return plain([checks.describe()]);
  };

  it("puts what is wrong first", () => {
    const findings = { _tag: "Findings", findings: [{}, { waivedBy: "review" }] };
    expect(after(ended("lint", true), ended("test", false), findings)).toBe(
      " Checks (round 1)  ✗ 1 finding  ✗ test  ✓ lint",
    );
  });

  it("says when a result is older than the latest edit", () => {
    expect(after(ended("test", true), { _tag: "Engine", event: { _tag: "ToolEnd", diff: "+x" } })).toContain(
      "edited since",
    );
  });

  it("shows no check as running once its round is over", () => {
    const started = { _tag: "CheckStart", name: "test", phase: "resit" };
    expect(after(started)).toContain("… re-sit test");
    expect(after(started, { _tag: "RoundEnd" })).toBe("");
  });
});
