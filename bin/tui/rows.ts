import { type Component, matchesKey, truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";

/** Cuts or pads a line to exactly this many columns. */
export const fit = (line: string, width: number): string => truncateToWidth(line, Math.max(0, width), "…", true);

/** The rows that a line takes. Those after the first keep its indent. */
export const wrap = (line: string, width: number): ReadonlyArray<string> => {
  const text = line.replaceAll("\t", "    ");
  const indent = " ".repeat(Math.min(text.length - text.trimStart().length, Math.floor(width / 3)));
  return wrapTextWithAnsi(text.slice(indent.length), width - indent.length).map((row) => indent + row);
};

/** A component of one row, or of none while it has nothing to say. */
export const bar = (text: () => string): Component => ({
  render: (width) => [text()].filter(Boolean).map((line) => fit(line, width)),
  invalidate: () => {},
});

export const arrowStep = (data: string): number => (matchesKey(data, "up") ? -1 : matchesKey(data, "down") ? 1 : 0);
