import { totalTokens } from "../../services/Tokens.ts";
import type { Score, Share, Trial } from "../../src/benchmark/score.ts";
import { formatDuration } from "../../src/report/format.ts";
import { oneLine } from "../../src/text/clip.ts";
import { printable } from "../../src/text/printable.ts";
import { paint } from "./screen.ts";
import { table } from "./table.ts";

const percent = ({ rate }: Share): string => (rate === null ? "-" : `${Math.round(rate * 100)}%`);
const fraction = (share: Share): string => (share.of > 0 ? `${share.count}/${share.of} (${percent(share)})` : "-");

const MEASURES: Readonly<Record<string, (score: Score) => string>> = {
  Engine: ({ engine }) => engine,
  Model: ({ model }) => model,
  Loop: ({ loop }) => (loop ? "on" : "off"),
  Passed: ({ passed }) => fraction(passed),
  "Gave up honestly": ({ gaveUpHonestly }) => fraction(gaveUpHonestly),
  'False "done"': ({ falseDone }) => fraction(falseDone),
  Errors: ({ errors }) => `${errors}`,
  Tokens: ({ tokens }) => `${totalTokens(tokens)}`,
  Cost: ({ tokens }) => (tokens.cost > 0 ? `$${tokens.cost.toFixed(4)}` : "-"),
  "Cache hits": ({ cacheHits }) => percent(cacheHits),
  Time: ({ elapsedMs }) => formatDuration(elapsedMs),
};

/** A column for each setup, so that those being compared stand side by side. */
export const scoreTable = (scores: ReadonlyArray<Score>): string =>
  table(Object.entries(MEASURES).map(([name, measure]) => [name, ...scores.map(measure)]));

export const trialLine = ({ status, reason, falseDone, elapsedMs }: Trial): string => {
  const remarks = [...(falseDone ? ['a false "done"'] : []), formatDuration(elapsedMs)];
  return `${paint(status === "pass" ? "green" : "red", status)}: ${oneLine(printable(reason), 300)} (${remarks.join(", ")})`;
};
