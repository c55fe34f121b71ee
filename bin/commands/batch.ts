export const batchCommands = [] as const;
