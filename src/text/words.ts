/** The first few of a list, for a message. */
export const someOf = (items: ReadonlyArray<string>, shown = 5): string =>
  items.slice(0, shown).join(", ") + (items.length > shown ? ` and ${items.length - shown} more` : "");

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
