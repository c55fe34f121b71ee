import { areLive } from "./tty.ts";

export interface Commands {
  readonly main: (args: ReadonlyArray<string>) => void;
}

/** Answers `--version` with nothing else loaded, and hands any other command line to what `load` gives. */
export const start = async (load: (args: ReadonlyArray<string>) => Commands | Promise<Commands>): Promise<void> => {
  const given = process.argv.slice(2);
  if (given.length === 1 && ["--version", "-v", "version"].includes(given[0] ?? ""))
    return console.log(await (await import("./version.ts")).versionLine());
  const opensTui = given.length === 0 && areLive(process.stdin, process.stdout);
  const args = opensTui ? ["tui"] : given;
  (await load(args)).main(args);
};
