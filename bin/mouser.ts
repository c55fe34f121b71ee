#!/usr/bin/env node
// Everything loads on demand, so that each command pays only for what it uses.
const args = process.argv.slice(2);

if (["--version", "-v", "version"].includes(args[0] ?? "") && args.length === 1) {
  import("./version.ts").then(({ versionLine }) => versionLine()).then(console.log);
} else {
  const opensTui = args.length === 0 && process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== "dumb";
  import("./main.ts").then(({ main }) => main(opensTui ? ["tui"] : args));
}
