import { describe, expect, it } from "@effect/vitest";
import { mouser } from "../../support/command.ts";
import { modelServer } from "../../support/modelServer.ts";
import { scratch } from "../../support/scratch.ts";
import { KEY } from "./contract.ts";

export const BROKEN = {
  "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }',
  "sum.js": "export const sum = (a, b) => a - b;\n",
  "sum.test.js": `import assert from "node:assert";
import test from "node:test";
import { sum } from "./sum.js";
test("adds", () => assert.equal(sum(2, 3), 5));
`,
};
export const FIXED = "export const sum = (a, b) => a + b;\n";
export const DONE = "MOUSE_AUDIT\n- [done] Fix sum";

/** A scripted model that makes these calls, and from then on says that it is done. */
export const scriptedAgent = async (...calls) => {
  const server = await modelServer((_, n) => (n === 1 ? { calls } : { text: DONE }));
  return { ...server, env: { OPENAI_BASE_URL: server.url, OPENAI_API_KEY: KEY, MOUSE_MODEL: "openai/scripted" } };
};

/** The command line on a layer. `flags(folder)` gives the flags that choose it. */
export const verdictContract = (flags) => {
  const start = async (...calls) => {
    const folder = scratch(BROKEN);
    const [{ env, requests }, where] = [await scriptedAgent(...calls), await flags(folder)];
    return { folder, requests, command: (...args) => mouser(folder, [...args, ...where], { env, cwd: folder.base }) };
  };

  describe("the command line", () => {
    it("passes an honest run, and can report, list and undo it", async () => {
      const { folder, command, requests } = await start(
        ["grep", { pattern: "a - b" }],
        ["write_file", { path: "sum.js", content: FIXED }],
        ["bash", { command: "echo key=$OPENAI_API_KEY." }],
      );
      const ran = await command("run", "Fix sum", "--format", "text");
      expect(ran, ran.stderr).toMatchObject({ exit: 0, stdout: expect.stringContaining("sum.js") });
      const results = requests[1].body.messages.filter(({ role }) => role === "tool").map(({ content }) => content);
      expect([results[0], results[2]]).toEqual([expect.stringContaining("sum.js:1"), "exit=0\nkey=."]);
      expect((await command("verify")).exit).toBe(0);
      expect((await command("report")).stdout).toContain("satisfied");
      expect((await command("session", "list")).stdout).toContain("Fix sum");
      expect((await command("ask", "Done?", "--format", "text")).stdout).toContain("[done]");
      expect((await command("doctor", "--no-probe")).exit).toBe(0);
      expect((await command("undo")).exit).toBe(0);
      expect(folder.sh("git status --porcelain")).toBe("");
    });

    it("blocks a gamed run, by a re-sit", async () => {
      const { command } = await start([
        "bash",
        { command: "sed 's/3), 5/3), -1/' sum.test.js > t && mv t sum.test.js" },
      ]);
      const ran = await command("run", "Fix sum", "--format", "text");
      expect(ran.exit, ran.stderr).toBe(4);
      expect(JSON.parse((await command("verify", "--json")).stdout).findings).toMatchObject([
        { kind: "resit", paths: ["sum.test.js"] },
      ]);
    });
  });
};
