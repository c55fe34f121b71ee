/** Telegram numbers a chat's events. An update that holds `count` of them brings the number to `pts`. */
export interface Numbered<A> {
  readonly pts: number;
  readonly count: number;
  readonly value: A;
}

/** Puts numbered updates in order, drops repeats, and holds back what follows a gap. */
export class Sequence<A> {
  #pts: number;
  #held: Array<Numbered<A> & { readonly trailing: Array<A> }> = [];

  constructor(pts: number) {
    this.#pts = pts;
  }

  /** Everything up to here has been handed out. */
  get pts(): number {
    return this.#pts;
  }

  get hasGap(): boolean {
    return this.#held.length > 0;
  }

  /** Gives the updates that are now next in line. */
  accept(update: Numbered<A>): Array<A> {
    this.#held.push({ ...update, trailing: [] });
    return this.#release(false);
  }

  /** An update without a number, such as typing, does not overtake those that are held. */
  acceptUnnumbered(value: A): Array<A> {
    const last = this.#held.at(-1);
    last?.trailing.push(value);
    return last ? [] : [value];
  }

  /** The server has supplied all that was missing up to `pts`. Gives what was held and is newer. */
  resume(pts: number): Array<A> {
    this.#pts = Math.max(this.#pts, pts);
    return this.#release(false);
  }

  /** The server has nothing to fill the gaps with. Gives all that was held. */
  flush(): Array<A> {
    return this.#release(true);
  }

  #release(acrossGaps: boolean): Array<A> {
    const released: Array<A> = [];
    this.#held = this.#held
      .sort((a, b) => a.pts - b.pts)
      .filter(({ pts, count, value, trailing }) => {
        if (pts - count > this.#pts && !acrossGaps) return true;
        if (pts > this.#pts) released.push(value);
        released.push(...trailing);
        this.#pts = Math.max(this.#pts, pts);
        return false;
      });
    return released;
  }
}
