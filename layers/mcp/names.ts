import { digest } from "../../src/text/digest.ts";

const LONGEST = 64;

/** Gives `mcp_{server}_{tool}`. A name that is too long or taken ends in a hash of what it stands for. */
export const makeNamer = (): ((server: string, tool: string) => string) => {
  const taken = new Set<string>();
  return (server, tool) => {
    const plain = `mcp_${server}_${tool}`.replace(/[^A-Za-z0-9]/g, "_");
    let name = plain;
    for (let attempt = 0; name.length > LONGEST || taken.has(name); attempt++) {
      name = `${plain.slice(0, LONGEST - 9)}_${digest(JSON.stringify([attempt, server, tool])).slice(-8)}`;
    }
    taken.add(name);
    return name;
  };
};
