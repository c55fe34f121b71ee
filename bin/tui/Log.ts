import type { Component, TuiMouseEvent, TuiMouseEventResult } from "@earendil-works/pi-tui";
import { plural } from "../../src/text/words.ts";
import { paint } from "../views/screen.ts";
import { Viewport } from "./Viewport.ts";

export const LINES_KEPT = 20_000;

const NO_DRAFT = (): string => "";

/** The lines so far, and below them a draft that may still change. */
export class Log implements Component {
  readonly viewport = new Viewport();
  readonly #height: () => number;
  #lines: Array<string> = [];
  #draft = NO_DRAFT;

  constructor(height: () => number) {
    this.#height = height;
  }

  /** Pass outside text through `printable` first. */
  add(text: string): void {
    for (const line of text.split("\n")) this.#lines.push(line);
    this.viewport.drop(this.#lines.splice(0, this.#lines.length - LINES_KEPT).length);
  }

  /** The text is asked for once a frame, however often it changes. */
  draft(text: () => string): void {
    this.#draft = text;
  }

  keepDraft(): void {
    const text = this.#draft();
    this.#draft = NO_DRAFT;
    if (text) this.add(text);
  }

  clear(): void {
    this.#lines = [];
    this.viewport.toEnd();
  }

  handleMouse({ wheelDelta }: TuiMouseEvent): TuiMouseEventResult | undefined {
    if (!wheelDelta) return undefined;
    this.viewport.scrollBy(wheelDelta);
    return { handled: true };
  }

  invalidate(): void {}

  render(width: number): ReadonlyArray<string> {
    const draft = this.#draft();
    const lines = draft ? this.#lines.concat(draft.split("\n")) : this.#lines;
    const { rows, below } = this.viewport.page(lines, width, Math.max(1, this.#height()));
    if (below === 0) return rows;
    return rows.with(-1, paint("inverse", ` ${plural(below + 1, "more line")} below: PgDn or Ctrl+End `));
  }
}
