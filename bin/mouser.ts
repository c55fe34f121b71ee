#!/usr/bin/env node
// Everything else loads on demand, so that each command pays only for what it uses.
import("./main.ts").then(({ main }) => main(process.argv.slice(2)));
