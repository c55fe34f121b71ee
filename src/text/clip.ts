export interface ClipLimits {
  readonly head: number;
  readonly tail: number;
}

/** Keeps the start and the end of a text that arrives in pieces, in constant memory. */
export class Clip {
  readonly #limits: ClipLimits;
  #head = "";
  #tail = "";
  #length = 0;

  constructor(limits: ClipLimits) {
    this.#limits = limits;
  }

  add(text: string): this {
    const room = this.#limits.head - this.#head.length;
    this.#length += text.length;
    this.#head += text.slice(0, room);
    const tail = this.#tail + text.slice(room);
    this.#tail = tail.slice(Math.max(0, tail.length - this.#limits.tail));
    return this;
  }

  /** `advice` tells the reader how to get what was left out. */
  render(advice = ""): string {
    const omitted = this.#length - this.#head.length - this.#tail.length;
    if (omitted === 0) return this.#head + this.#tail;
    // A cut can split a surrogate pair, and providers reject half of one.
    const head = this.#head.replace(/[\ud800-\udbff]$/, "");
    const tail = this.#tail.replace(/^[\udc00-\udfff]/, "");
    return [head, `[${omitted} characters omitted${advice && `; ${advice}`}]`, tail].filter(Boolean).join("\n");
  }
}

export const clip = (text: string, limits: ClipLimits, advice?: string): string =>
  new Clip(limits).add(text).render(advice);

/** One line of at most `width` characters. */
export const oneLine = (text: string, width: number): string => {
  const characters = Array.from(
    text
      .trim()
      .slice(0, width * 8)
      .replace(/\s+/g, " "),
  );
  return characters.length > width ? `${characters.slice(0, width - 1).join("")}…` : characters.join("");
};
