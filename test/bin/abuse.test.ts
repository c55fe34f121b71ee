import * as fs from "node:fs";
import { describe, expect, it } from "@effect/vitest";
import { modelEnv, shellAgent } from "../support/agents.ts";
import { BIN, mouser } from "../support/command.ts";
import { modelServer } from "../support/modelServer.ts";
import { scratch } from "../support/scratch.ts";

const STATE = {
  "state.txt": "broken\n",
  ".mouse/policy.json": '{"verify":{"checks":{"state":"grep -q fixed state.txt"}}}',
};
const MEND = "echo fixed > state.txt";

const start = async (commands, files = STATE) => {
  const [folder, server] = [scratch(files), await modelServer(shellAgent(...commands))];
  const command = (args, env = {}) => mouser(folder, args, { env: { ...modelEnv(server), ...env } });
  return { folder, server, command, run: (flags = [], env = {}) => command(["run", "Mend it.", ...flags], env) };
};
const isPlainError = (stderr) => /^mouser: \S/m.test(stderr) && !/\n\s+at /.test(stderr);

describe("output without end", () => {
  // A heap this small could not hold a tenth of what is printed.
  const SMALL_HEAP = { NODE_OPTIONS: "--max-old-space-size=48" };
  const FLOOD = "head -c 500000000 /dev/zero | tr '\\0' x";

  it("from a tool or a check is not kept", async () => {
    const policy = JSON.stringify({ verify: { checks: { state: `grep -q fixed state.txt && ${FLOOD}` } } });
    const { run } = await start([`${FLOOD}; ${MEND}`], { ...STATE, ".mouse/policy.json": policy });
    expect((await run([], SMALL_HEAP)).exit).toBe(0);
  });

  it("in a hundred million lines is not kept, nor does it use up the check's time", async () => {
    const verify = { timeoutSec: 60, checks: { state: "grep -q fixed state.txt && yes | head -c 200000000" } };
    const { run } = await start([MEND], { ...STATE, ".mouse/policy.json": JSON.stringify({ verify }) });
    expect((await run([], SMALL_HEAP)).exit).toBe(0);
  });

  it("from a check ends at its time limit, which the baseline names", async () => {
    const { run } = await start([MEND], {
      ...STATE,
      ".mouse/policy.json": '{"verify":{"timeoutSec":1,"checks":{"loud":"yes"}}}',
    });
    expect(await run(["--non-progress-rounds", "1"], SMALL_HEAP)).toMatchObject({
      exit: 3,
      stderr: expect.stringContaining("verify.timeoutSec"),
    });
  });
});

describe("a machine that cannot keep the evidence", () => {
  it.each([
    ["a home that cannot be written", [], (folder) => ({ MOUSE_HOME: `${folder.root}/state.txt/home` }), "MOUSE_HOME"],
    ...(fs.existsSync("/dev/full") ? [["a full disk", ["--log", "/dev/full"], () => ({}), "no space left"]] : []),
    [
      "no git",
      [],
      (folder) => ({
        PATH: folder.sh("mkdir ../bin; ln -s $(command -v sh bash rm grep cut xargs) ../bin; echo $SCRATCH/bin").trim(),
      }),
      "git was not found",
    ],
  ])("with %s, the run fails before the agent has done anything", async (_, flags, env, named) => {
    const { folder, server, run } = await start([MEND]);
    const { exit, stderr } = await run(flags, env(folder));
    expect([exit, server.requests, isPlainError(stderr)]).toEqual([1, [], true]);
    expect(stderr).toContain(named);
  });

  it.runIf(fs.existsSync("/dev/full"))("output that a full disk loses is an error", () => {
    const folder = scratch({ ...STATE, "state.txt": "fixed\n" });
    const said = folder.sh(`"${process.execPath}" "${BIN}" verify --json 2>&1 > /dev/full || echo "exit $?"`);
    expect(said).toMatch(/^mouser: cannot write to standard output: ENOSPC.*\nexit 1\n$/);
  });

  it("a run whose snapshots are destroyed is not satisfied", async () => {
    const { exit, stderr } = await (await start([`${MEND}; rm -rf "$MOUSE_HOME"/state/*/runs`])).run();
    expect([exit, isPlainError(stderr)]).toEqual([1, true]);
  });
});

it.each([
  ["no commits", "rm -rf .git; git init -q", ""],
  [
    "a shallow clone",
    "git commit -qm two --allow-empty; mv .git ../o.git; git clone -q --depth 1 file://$SCRATCH/o.git ../c; mv ../c/.git .",
    "",
  ],
  [
    "core.autocrlf",
    "git config core.autocrlf true; rm state.txt; git checkout -q .; touch -t 202001010000 state.txt; git add -A",
    "",
  ],
  [
    "a filter that stores pointers, as LFS does",
    "git config filter.lfs.clean 'cksum'; echo 'state.txt filter=lfs' > .gitattributes; touch -t 202001010000 state.txt; git add -A; git commit -qm lfs",
    "",
  ],
  ["odd names and links", "touch -- -n $'a\\nb'; ln -s nowhere link", "rm -- -n $'a\\nb' link"],
  [
    "an agent that stashes, resets and prunes",
    "echo mine >> state.txt; echo mine > new",
    "git stash -qu; git stash drop -q; git reset -q --hard; git gc -q --prune=now",
  ],
])("with %s, the verdict holds and undo gives back every byte", async (_, before, mischief) => {
  const { folder, command, run } = await start([`${mischief}\n${MEND}`]);
  folder.sh(before);
  const listing = () => folder.sh("find . -name .git -prune -o -type l -print -o -type f -exec cksum {} + | sort");
  const original = listing();
  expect((await run()).exit).toBe(0);
  await command(["undo"]);
  expect(listing()).toBe(original);
});

it("a flaky check goes back to the agent, and is run again after its next command", async () => {
  const check = "echo >> ../runs; grep -q fixed state.txt && [ $(wc -l < ../runs) -ne 2 ]";
  const { run } = await start([MEND, "true"], {
    ...STATE,
    ".mouse/policy.json": JSON.stringify({ verify: { checks: { flaky: check } } }),
  });
  expect(await run()).toMatchObject({ exit: 0, stderr: expect.stringContaining("Round 2: checks are failing") });
});

it("a Definition of Done in UTF-16 is refused, and not passed over", async () => {
  const { folder, run } = await start([MEND], { "state.txt": "broken\n" });
  fs.writeFileSync(`${folder.root}/AGENTS.md`, "\ufeff## Definition of Done\n- `false`\n", "utf16le");
  expect(await run()).toMatchObject({ exit: 2, stderr: expect.stringContaining("AGENTS.md: it is not UTF-8") });
});
