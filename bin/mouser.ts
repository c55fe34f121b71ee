#!/usr/bin/env node
// Everything loads on demand, so that each command pays only for what it uses.
const args = process.argv.slice(2);
const [first = ""] = args;

if (["--version", "-v", "version"].includes(first) && args.length === 1) {
  import("./version.ts").then(({ versionLine }) => versionLine()).then(console.log);
} else {
  // Node 20 has no compile cache.
  process.getBuiltinModule("node:module").enableCompileCache?.();
  const opensTui = args.length === 0 && process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== "dumb";
  const commands = ["run", "ask", "plan", "verify"].includes(first)
    ? import("./everyday.ts")
    : import("./everything.ts");
  commands.then(({ main }) => main(opensTui ? ["tui"] : args));
}
