#!/usr/bin/env node
import { requireCached } from "./codeCache.ts";
import { type Commands, start } from "./start.ts";

start((args) => {
  const [command = ""] = args;
  const bundle = ["run", "ask", "plan", "verify"].includes(command) ? "everyday" : "everything";
  // Each command runs other functions, and its help hardly any.
  const use = /^[a-z][a-z-]*$/.test(command) && !args.some((word) => /^(?:--help|-h)$/.test(word)) ? command : "help";
  return requireCached(`${import.meta.dirname}/${bundle}/${bundle}.cjs`, use) as Commands;
});
