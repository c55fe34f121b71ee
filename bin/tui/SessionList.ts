import { type Component, CURSOR_MARKER, type Terminal } from "@earendil-works/pi-tui";
import type { SessionStatus } from "../../services/Sessions.ts";
import type { SessionSummary } from "../../src/sessions/log.ts";
import { oneLine } from "../../src/text/clip.ts";
import { printable } from "../../src/text/printable.ts";
import { paint } from "../views/screen.ts";
import { arrowStep, fit } from "./rows.ts";

export const SESSIONS_SHOWN = 15;

const MARKS: Readonly<Record<SessionStatus, string>> = {
  running: paint("cyan", "●"),
  completed: paint("green", "✓"),
  cancelled: paint("yellow", "○"),
  max_turns: paint("yellow", "○"),
  denied: paint("red", "✗"),
  dod_failed: paint("red", "✗"),
  error: paint("red", "!"),
};

const UNFINISHED: ReadonlyArray<SessionStatus> = ["running", "cancelled", "error"];

export const describeSession = ({ id, mode, status }: SessionSummary): string =>
  oneLine(printable(`${id} · ${mode} · ${status}`), 200);

/** The panel on the left. */
export class SessionList implements Component {
  focused = false;
  sessions: ReadonlyArray<SessionSummary> = [];
  readonly #terminal: Terminal;
  readonly #type: (data: string) => void;
  #selectedId: string | undefined;

  /** `type` takes the keys that do not choose, so that a message can be written meanwhile. */
  constructor(terminal: Terminal, type: (data: string) => void) {
    this.#type = type;
    this.#terminal = terminal;
  }

  get selected(): SessionSummary | undefined {
    return this.sessions.find(({ id }) => id === this.#selectedId) ?? this.sessions[0];
  }

  get latestUnfinished(): SessionSummary | undefined {
    return this.sessions.find(({ status }) => UNFINISHED.includes(status));
  }

  handleInput(data: string): void {
    const { selected, sessions } = this;
    if (arrowStep(data) === 0) this.#type(data);
    else if (selected) this.#selectedId = (sessions[sessions.indexOf(selected) + arrowStep(data)] ?? selected).id;
  }

  invalidate(): void {}

  render(): ReadonlyArray<string> {
    const { columns, rows } = this.#terminal;
    const width = Math.max(18, Math.min(42, Math.floor(columns / 4)));
    const isRoomy = rows >= 2 * SESSIONS_SHOWN + 8 && width >= 36;
    const entries = this.sessions.flatMap((session) => {
      const task = oneLine(printable(session.task), width);
      // The layout keeps the row with the cursor in view.
      const title =
        this.focused && session === this.selected
          ? `${CURSOR_MARKER}›${MARKS[session.status]} ${paint("inverse", task)}`
          : ` ${MARKS[session.status]} ${task}`;
      return isRoomy ? [title, `   ${paint("dim", describeSession(session))}`] : [title];
    });
    const lines = [paint("bold", " Sessions"), ...(entries.length > 0 ? entries : [paint("dim", " none yet")])];
    return Array.from(
      { length: Math.max(rows, lines.length) },
      (_, row) => `${fit(lines[row] ?? "", width)}${paint("dim", "│")} `,
    );
  }
}
