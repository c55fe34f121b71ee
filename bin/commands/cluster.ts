export const clusterCommands = [] as const;
