import { type Component, type KeyId, matchesKey, type Terminal, truncateToWidth } from "@earendil-works/pi-tui";
import type { Approval, ApprovalRequest } from "../../services/Approver.ts";
import { oneLine } from "../../src/text/clip.ts";
import { plural } from "../../src/text/words.ts";
import { colouredDiff, visible } from "../views/approval.ts";
import { paint } from "../views/screen.ts";
import { arrowStep, fit } from "./rows.ts";
import { Viewport } from "./Viewport.ts";

const ANSWER_KEYS: ReadonlyArray<readonly [KeyId, Approval]> = [
  ["y", "yes"],
  ["shift+y", "yes"],
  ["a", "always"],
  ["shift+a", "always"],
  ["n", "no"],
  ["shift+n", "no"],
  ["enter", "no"],
];

/** The dialog's own three rows, the bars, and a little of the log. */
const ROWS_AROUND = 9;

/** Shows a command or a diff, and says so whenever some of it is out of view. */
export class ApprovalDialog implements Component {
  readonly #terminal: Terminal;
  readonly #request: ApprovalRequest;
  readonly #answer: (approval: Approval) => void;
  readonly #lines: ReadonlyArray<string>;
  readonly #viewport = new Viewport();

  constructor(terminal: Terminal, request: ApprovalRequest, answer: (approval: Approval) => void) {
    this.#terminal = terminal;
    this.#request = request;
    this.#answer = answer;
    this.#lines = colouredDiff(visible(request.preview).trimEnd()).split("\n");
    this.#viewport.toStart();
  }

  handleInput(data: string): void {
    this.#viewport.actionFor(data)?.();
    this.#viewport.scrollBy(arrowStep(data));
    const approval = ANSWER_KEYS.find(([key]) => matchesKey(data, key))?.[1];
    if (approval) this.#answer(approval);
  }

  invalidate(): void {}

  render(width: number): ReadonlyArray<string> {
    const { tool, scope } = this.#request;
    const height = Math.max(1, this.#terminal.rows - ROWS_AROUND);
    const { rows, above, below } = this.#viewport.page(this.#lines, Math.max(2, width - 2), height);
    const edge = (corner: string, label: string): string =>
      paint(["bold", "yellow"], truncateToWidth(`${corner}─${label && ` ${label} `}${"─".repeat(width)}`, width, ""));
    return [
      edge("╭", `Allow ${oneLine(visible(tool), 64)}?${above > 0 ? ` (${plural(above, "more line")} above)` : ""}`),
      ...rows.map((row) => `${paint("yellow", "│")} ${row}`),
      edge("╰", below > 0 ? `${plural(below, "more line")} below: ↓ or PgDn` : ""),
      fit(paint("bold", ` [y]es  [N]o  [a]lways for ${oneLine(visible(scope), width)}`), width),
    ];
  }
}
