/** Left alone, V8's nursery grows by tens of megabytes in a long job, for no gain in speed. It also slows each fork. */
export const keepNurserySmall = (): void => {
  const setGrowth = (factor: number): void =>
    process.getBuiltinModule("node:v8").setFlagsFromString(`--semi-space-growth-factor=${factor}`);
  setGrowth(1);
  // V8 refuses bytecode that was saved under other flags than those of the next start.
  process.prependListener("exit", () => setGrowth(2));
};
