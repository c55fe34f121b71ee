export const tuiCommands = [] as const;
