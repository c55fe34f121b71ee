/** Whether each stream is a terminal on which the cursor can be moved. */
export const areLive = (...streams: ReadonlyArray<{ readonly isTTY: boolean }>): boolean =>
  streams.every(({ isTTY }) => isTTY) && process.env.TERM !== "dumb";
