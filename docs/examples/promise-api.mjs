// The loop without Effect. Leave out `engine`, and name a `model`, to use Mouser's own agent.
import assert from "node:assert/strict";
import { run } from "mouser-harness/promise";
import { brokenProject, DONE, FIXED } from "./repository.mjs";

const job = run({
  task: "Fix sum",
  workspace: brokenProject(),
  signal: AbortSignal.timeout(120_000),
  engine: {
    name: "scripted",
    async turn({ workspace }) {
      await workspace.writeFile("sum.js", FIXED);
      return DONE;
    },
  },
});

for await (const event of job) {
  if (event._tag === "CheckEnd")
    console.log(`${event.phase}: ${event.result.name} ${event.result.pass ? "passes" : "fails"}`);
}

const { outcome, reason, changed } = await job.result;
assert.deepEqual([outcome, changed], ["satisfied", ["sum.js"]]);
console.log(`${outcome}: ${reason}`);
