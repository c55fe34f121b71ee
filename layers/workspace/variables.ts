import type { Environment } from "./localExec.ts";

/** Reads the output of `env`. Of a value with several lines it keeps the first. */
export const parseVariables = (listing: string): Environment =>
  Object.fromEntries(Array.from(listing.matchAll(/^([A-Za-z_]\w*)=(.*)$/gm), ([, name, value]) => [name, value]));
