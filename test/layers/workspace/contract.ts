import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { describe, expect, it, onTestFinished } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Fiber from "effect/Fiber";
import * as Queue from "effect/Queue";
import * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import { toBytes, toText } from "../../../src/text/bytes.ts";
import { capture, stdoutLines } from "../../../src/workspace/commands.ts";
import { startMouser } from "../../support/command.ts";
import { eventually, expectDead } from "../../support/processes.ts";
import { scratch } from "../../support/scratch.ts";

export const KEY = "sk-dummy-0123456789abcdef";
const ODD_NAMES = ["a b", "-n", "it's", '"$(exit 1)"', "*", "new\nline", "back\\slash", "é☃", ".hidden", "..dots"];
const run = Effect.runPromise;

/** Opens a workspace until the test ends, or until `close`. */
export const opened = async (effect) => {
  const scope = Scope.makeUnsafe();
  const close = () => run(Scope.close(scope, Exit.void));
  onTestFinished(close);
  return { ...(await run(Scope.provide(effect, scope))), close };
};

export const sh = async (workspace, line, options = {}) => {
  const { stdout, ...rest } = await run(capture(workspace, ["sh", "-c", line], { actor: "agent", ...options }));
  return { ...rest, stdout: toText(stdout) };
};

const texts = async (workspace, paths) =>
  (await run(workspace.readFiles(paths))).map((bytes) => bytes && toText(bytes));

/** What every workspace does. `open(folder)` gives an effect, or a promise of one, that opens the layer there. */
export const filesContract = (open) => {
  const start = async () => opened(await open(scratch({}, { git: false })));

  describe("files", () => {
    it("writes, reads, lists and removes files of any name", async () => {
      const workspace = await start();
      const paths = ODD_NAMES.map((name) => `deep/er/${name}`);
      for (const path of paths) await run(workspace.writeFile(path, `${path}\n`));
      expect(await texts(workspace, paths)).toEqual(paths.map((path) => `${path}\n`));
      expect((await run(workspace.stat(paths))).map(({ size }) => size)).toEqual(
        paths.map((path) => toBytes(path).length + 1),
      );
      expect(await run(workspace.list("deep/er"))).toEqual(ODD_NAMES.toSorted());
      await run(workspace.remove(["deep/er/*", "missing"]));
      expect(await run(workspace.list("deep/er"))).toHaveLength(ODD_NAMES.length - 1);
      await run(workspace.remove(["deep"]));
      expect(await run(workspace.list(""))).toEqual([]);
    });

    it("tells an empty file from a missing one and from a folder", async () => {
      const workspace = await start();
      await run(workspace.writeFile("folder/empty", ""));
      const paths = ["missing", "folder", `${workspace.root}/folder/empty`, "folder/empty/below", "folder/empty"];
      expect(await texts(workspace, paths)).toEqual([undefined, undefined, "", undefined, ""]);
      expect((await run(workspace.stat(paths))).map((stat) => stat?.kind)).toEqual([
        undefined,
        "directory",
        "file",
        undefined,
        "file",
      ]);
      expect(await run(workspace.list("missing"))).toEqual([]);
      expect(await run(Effect.all([workspace.readFiles([]), workspace.stat([])]))).toEqual([[], []]);
      expect(await run(workspace.realPath("folder/../not/yet"))).toBe(`${workspace.root}/not/yet`);
    });

    it("takes more paths than a command line holds", async () => {
      const workspace = await start();
      await run(workspace.writeFile("last", "!"));
      const paths = [...Array.from({ length: 12_000 }, (_, n) => `${"long".repeat(50)}${n}`), "last"];
      expect((await texts(workspace, paths)).indexOf("!")).toBe(12_000);
      expect((await run(workspace.stat(paths))).findIndex(Boolean)).toBe(12_000);
    });

    it("keeps scratch and state folders outside the workspace, and deletes scratch with its scope", async () => {
      const workspace = await start();
      const file = await run(
        Effect.scoped(
          Effect.tap(
            Effect.map(workspace.scratch, (folder) => `${folder}/file`),
            (path) => workspace.writeFile(path, "x"),
          ),
        ),
      );
      const state = await run(workspace.stateFolder);
      await run(workspace.writeFile(`${state}/kept`, "y"));
      expect(await texts(workspace, [file, `${state}/kept`])).toEqual([undefined, "y"]);
      expect(await run(workspace.list(""))).toEqual([]);
    });
  });
};

// A child, one that leaves the group and the session, and one that drops its environment. Each outlasts any test.
const family = (tag) => `sleep 100${tag} & env -i sleep 101${tag} &
  "${process.execPath}" -e 'child_process.spawn("sleep", ["102${tag}"], { detached: true, stdio: "ignore" }).unref()'`;

/** Finds processes by their arguments, as a sandbox has process ids of its own. */
const watchFamily = (folder) => {
  const tag = `.${randomBytes(4).readUInt32BE()}`;
  const alive = () =>
    Array.from(
      folder.sh("ps -A -o pid= -o args=").matchAll(new RegExp(`^ *(\\d+) sleep 10\\d${tag}$`, "gm")),
      ([, pid]) => pid,
    );
  const born = () => eventually(() => expect(alive()).toHaveLength(3)).then(alive);
  return { line: family(tag), alive, born };
};

/** What a workspace on a real disk does too. `flags(folder)` gives the command-line flags for the same layer. */
export const machineContract = (open, flags, { findsPrograms = true } = {}) => {
  const start = async (files = {}) => {
    const folder = scratch(files, { git: false });
    folder.env.OPENAI_API_KEY = KEY;
    return { folder, workspace: await opened(await open(folder)) };
  };

  describe("a real disk", () => {
    it("keeps every byte of a large file, and its time", async () => {
      const { folder, workspace } = await start();
      const bytes = randomBytes(3_000_000);
      await run(workspace.writeFile("blob", bytes));
      fs.utimesSync(`${folder.root}/blob`, 1e9, 1e9);
      expect(bytes.equals((await run(workspace.readFiles(["blob"])))[0])).toBe(true);
      expect(await run(workspace.stat(["blob"]))).toEqual([{ kind: "file", size: bytes.length, modifiedMs: 1e12 }]);
    });

    it("writes through links, keeps the mode and leaves nothing behind", async () => {
      const { folder, workspace } = await start({ "bin/tool": "old" });
      folder.sh("chmod 750 bin/tool; ln -s bin/tool link; ln -s bin/new dangling; ln -s bin alias; mkfifo pipe");
      await run(Effect.all([workspace.writeFile("link", "new"), workspace.writeFile("dangling", "made")]));
      expect([folder.read("bin/tool"), folder.read("bin/new")]).toEqual(["new", "made"]);
      expect(fs.statSync(`${folder.root}/bin/tool`).mode & 0o777).toBe(0o750);
      expect((await run(workspace.stat(["link", "pipe"]))).map(({ kind }) => kind)).toEqual(["link", "other"]);
      expect(await texts(workspace, ["link", "pipe"])).toEqual(["new", undefined]);
      expect(await run(workspace.realPath("alias/not/yet"))).toBe(`${folder.root}/bin/not/yet`);
      expect((await run(Effect.flip(workspace.writeFile("bin", "x")))).reason).toBe("Io");
      expect(await run(workspace.list("bin"))).toEqual(["new", "tool"]);
    });

    it("fails on a loop of links and on a NUL in a path", async () => {
      const { folder, workspace } = await start();
      folder.sh("ln -s a b; ln -s b a");
      for (const call of [workspace.realPath("a"), workspace.realPath("a\0"), workspace.remove(["x\0y"])])
        expect((await run(Effect.flip(call)))._tag).toBe("WorkspaceError");
    });
  });

  describe.each(["agent", "mouser"])("commands of the %s", (actor) => {
    it("get their words, folder and variables unchanged", async () => {
      const { workspace } = await start({ "it's here/file": "" });
      const words = [...ODD_NAMES, "", "$HOME", "~"];
      const printed = await run(capture(workspace, ["printf", "[%s]", ...words], { actor }));
      expect(toText(printed.stdout)).toBe(words.map((word) => `[${word}]`).join(""));
      const options = { actor, cwd: "it's here", env: { ODD: ODD_NAMES.join(), HOME: undefined } };
      expect((await sh(workspace, 'pwd; printf %s "$ODD"; printenv HOME', options)).stdout).toBe(
        `${workspace.root}/it's here\n${ODD_NAMES.join()}`,
      );
      expect((await sh(workspace, 'pwd; printf %s "$ODD"', { actor })).stdout).toBe(`${workspace.root}\n`);
    });

    it("report both streams, the exit code and a signal", async () => {
      const { workspace } = await start();
      expect(await sh(workspace, "printf out; printf err >&2; exit 255", { actor })).toEqual({
        stdout: "out",
        stderr: "err",
        code: 255,
      });
      expect(await sh(workspace, "kill -9 $$", { actor })).toEqual({ stdout: "", stderr: "", code: 137 });
      expect((await sh(workspace, "exit 127", { actor })).code).toBe(127);
      expect((await sh(workspace, "kill 0; sleep 5", { actor })).code).toBe(143);
    });

    it("get all of their input, need not read it, and find it closed when there is none", async () => {
      const { folder, workspace } = await start();
      const stdin = randomBytes(1_000_000);
      expect(stdin.equals((await run(capture(workspace, ["cat"], { actor, stdin }))).stdout)).toBe(true);
      expect((await sh(workspace, "true", { actor, stdin: `touch ${folder.root}/ran\n`.repeat(20_000) })).code).toBe(0);
      expect(await sh(workspace, "cat", { actor })).toEqual({ stdout: "", stderr: "", code: 0 });
      expect(folder.read("ran")).toBeNull();
    });

    it("answer while their input is still open", async () => {
      const { workspace } = await start();
      const input = await run(Queue.unbounded());
      Queue.offerUnsafe(input, toBytes("1\n"));
      const lines = workspace
        .exec(["sh", "-c", "while read n; do echo $((n + 1)); done"], { actor, stdin: Stream.fromQueue(input) })
        .pipe(
          stdoutLines,
          Stream.tap((line) => (line === "4" ? Queue.end(input) : Queue.offer(input, toBytes(`${line}\n`)))),
        );
      expect(await run(Stream.runCollect(lines))).toEqual(["2", "3", "4"]);
    });

    it("lose nothing to a reader that is slower than they are", async () => {
      const { workspace } = await start();
      let received = 0;
      const slowly = ({ bytes = [] }) => {
        const isFirst = received === 0;
        received += bytes.length;
        return isFirst ? Effect.sleep("400 millis") : Effect.void;
      };
      await run(Stream.runForEach(workspace.exec(["head", "-c", "700000", "/dev/zero"], { actor }), slowly));
      expect(received).toBe(700_000);
    });

    it("run side by side", async () => {
      const { workspace } = await start();
      const names = ["a", "b", "c", "d"];
      const meet = (name) =>
        sh(workspace, `touch ${name}; until ls a b c d >/dev/null 2>&1; do sleep 0.05; done; printf ${name}`, {
          actor,
        });
      expect((await Promise.all(names.map(meet))).map(({ stdout }) => stdout)).toEqual(names);
    });

    it("fail by name if the program or the folder is missing", async () => {
      const { workspace } = await start();
      const missing = capture(workspace, ["no-such-program"], { actor });
      if (findsPrograms || actor === "mouser")
        expect(await run(Effect.flip(missing))).toMatchObject({
          reason: "NotFound",
          message: expect.stringContaining("no-such-program"),
        });
      else expect(await run(missing)).toMatchObject({ code: 127, stderr: expect.stringContaining("no-such-program") });
      expect((await run(Effect.flip(capture(workspace, ["true"], { actor, cwd: "nowhere" })))).reason).toBe("Spawn");
    });

    it("never see a key, whose value is masked", async () => {
      const { workspace } = await start();
      expect((await sh(workspace, "env", { actor })).stdout).not.toContain(KEY);
      expect(workspace.redact(`key ${KEY}`)).toBe("key [redacted]");
    });
  });

  describe("a process tree", () => {
    it("dies when its command is interrupted, and the workspace goes on", async () => {
      const { folder, workspace } = await start();
      const { line, born } = watchFamily(folder);
      const fiber = Effect.runFork(Stream.runDrain(workspace.exec(["sh", "-c", `trap '' TERM; ${line}; wait`])));
      const pids = await born();
      await run(Fiber.interrupt(fiber));
      await expectDead(pids);
      expect((await sh(workspace, "echo on")).stdout).toBe("on\n");
    });

    it("does not hold up its command, and is gone with the workspace", async () => {
      const { folder, workspace } = await start();
      const { line, alive } = watchFamily(folder);
      expect((await sh(workspace, `${line}; echo done`)).stdout).toBe("done\n");
      await workspace.close();
      await expectDead(alive());
    });

    it("lives as long as its background scope", async () => {
      const { folder, workspace } = await start();
      const { line, born } = watchFamily(folder);
      const background = Scope.makeUnsafe();
      await sh(workspace, line, { background });
      await sh(workspace, "true");
      const pids = await born();
      await run(Scope.close(background, Exit.void));
      await expectDead(pids);
    });

    const verifying = async (folder, wait, timeoutSec) => {
      folder.write({ ".mouse/policy.json": JSON.stringify({ verify: { timeoutSec, checks: { wait } } }) });
      folder.sh("git add -A && git commit -qm policy");
      return startMouser(folder, ["verify", ...(await flags(folder))]);
    };

    it.each([
      ["SIGKILL", null],
      ["SIGINT", 130],
    ])("of a check dies when Mouser gets %s", async (signal, exit) => {
      const folder = scratch();
      const { line, born } = watchFamily(folder);
      const { child, ended } = await verifying(folder, `${line}; wait`, 100);
      const pids = await born();
      child.kill(signal);
      expect((await ended).exit).toBe(exit);
      await expectDead(pids);
    });

    it("of a check dies at its time limit", async () => {
      const folder = scratch();
      const { line, alive } = watchFamily(folder);
      const { ended } = await verifying(folder, `${line} & touch started; wait`, 4);
      expect([(await ended).exit, folder.read("started")]).toEqual([3, ""]);
      await expectDead(alive());
    });
  });
};
