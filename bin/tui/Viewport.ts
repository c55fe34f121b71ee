import { type KeyId, matchesKey } from "@earendil-works/pi-tui";
import { wrap } from "./rows.ts";

interface Position {
  readonly line: number;
  readonly row: number;
}

export interface Page {
  readonly rows: ReadonlyArray<string>;
  /** How many lines are out of view, wholly or in part. */
  readonly above: number;
  readonly below: number;
}

const WRAPPED_KEPT = 1000;

const isBefore = (a: Position, b: Position): boolean => a.line < b.line || (a.line === b.line && a.row < b.row);

/**
 * A window on lines of text. It wraps only those that it passes, since measuring wide characters is slow,
 * and pi-tui's own scrolling wants every line wrapped at each resize.
 */
export class Viewport {
  /** `undefined` follows the end. */
  #top: Position | undefined;
  #pending = 0;
  #width = 0;
  #height = 1;
  readonly #wrapped = new Map<string, ReadonlyArray<string>>();

  toStart(): void {
    [this.#top, this.#pending] = [{ line: 0, row: 0 }, 0];
  }

  toEnd(): void {
    [this.#top, this.#pending] = [undefined, 0];
  }

  scrollBy(rows: number): void {
    this.#pending += rows;
  }

  /** Keeps the same text in view when lines are taken from the start. */
  drop(lines: number): void {
    if (this.#top) this.#top = { ...this.#top, line: Math.max(0, this.#top.line - lines) };
  }

  /** What a key does, if it is one that scrolls. */
  actionFor(data: string): (() => void) | undefined {
    const page = Math.max(1, this.#height - 1);
    const actions: ReadonlyArray<readonly [KeyId, () => void]> = [
      ["pageUp", () => this.scrollBy(-page)],
      ["pageDown", () => this.scrollBy(page)],
      ["ctrl+home", () => this.toStart()],
      ["ctrl+end", () => this.toEnd()],
    ];
    return actions.find(([key]) => matchesKey(data, key))?.[1];
  }

  page(lines: ReadonlyArray<string>, width: number, height: number): Page {
    if (width !== this.#width || this.#wrapped.size > WRAPPED_KEPT) this.#wrapped.clear();
    [this.#width, this.#height] = [width, height];
    const last = this.#move(lines, { line: lines.length, row: 0 }, -height);
    const wanted = this.#move(lines, this.#top ?? last, this.#pending);
    [this.#top, this.#pending] = [isBefore(wanted, last) ? wanted : undefined, 0];

    const top = this.#top ?? last;
    const end = this.#move(lines, top, height);
    const rows = lines.slice(top.line, end.line + 1).flatMap((line) => this.#rowsOf(line));
    return {
      rows: rows.slice(top.row, top.row + height),
      above: top.line + Math.sign(top.row),
      below: lines.length - end.line,
    };
  }

  #rowsOf(line = ""): ReadonlyArray<string> {
    const rows = this.#wrapped.get(line) ?? wrap(line, this.#width);
    this.#wrapped.set(line, rows);
    return rows;
  }

  #move(lines: ReadonlyArray<string>, from: Position, rows: number): Position {
    let [line, row] = [from.line, from.row + rows];
    while (row < 0 && line > 0) row += this.#rowsOf(lines[--line]).length;
    while (line < lines.length && row >= this.#rowsOf(lines[line]).length) row -= this.#rowsOf(lines[line++]).length;
    return { line, row: Math.max(0, row) };
  }
}
